// Streams and events. Work is queued, and runs at a seeded moment no later than the wait for it.
#include "work.hpp"

#include <chrono>
#include <map>

using Clock = std::chrono::steady_clock;

struct CUstream_st {
  cu_context context;
  std::shared_ptr<sim::Work> last;
};

struct CUevent_st {
  cu_context context;
  bool is_timed;
  std::shared_ptr<sim::Work> last;
  std::shared_ptr<Clock::time_point> reached; // the queue may hold it longer than the event
};

namespace sim {
namespace {

auto &streams = *new Handles<CUstream_st>("stream", ledger.streams);
auto &events = *new Handles<CUevent_st>("event", ledger.events);
auto &default_streams = *new std::map<cu_context, CUstream_st>;

CUstream_st &interceptor = *new CUstream_st;
Command *intercepted;

// Checks a handle. NULL, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD become the default stream.
cu_result resolve(cu_stream &stream) {
  if (reinterpret_cast<uintptr_t>(stream) > 2) return streams.check(stream);
  SIM_TRY(check_context());
  stream = &default_streams[current_context()];
  stream->context = current_context();
  return SUCCESS;
}

cu_result wait_for(const Works &works) {
  finish(works);
  return current_context()->fault;
}

cu_result query(const std::shared_ptr<Work> &work) {
  return poll(work) ? current_context()->fault : ERROR_NOT_READY;
}

} // namespace

cu_result find_last_work(cu_stream stream, std::shared_ptr<Work> *&last) {
  SIM_TRY(resolve(stream));
  last = &stream->last;
  return SUCCESS;
}

cu_result intercept(Command &command, const std::function<cu_result(cu_stream)> &call) {
  intercepted = &command;
  return call(&interceptor);
}

cu_result enqueue(cu_stream stream, Command command) {
  if (stream == &interceptor) {
    *intercepted = std::move(command);
    return SUCCESS;
  }
  SIM_TRY(resolve(stream));
  stream->last = submit(stream->context, std::move(command), {stream->last});
  poll(stream->last); // a fault is for a later call to report
  return SUCCESS;
}

cu_result synchronize_context() { return wait_for(unfinished(current_context())); }

cu_result api::StreamCreate(cu_stream *stream, unsigned) {
  SIM_TRY(check_context());
  *stream = streams.create();
  return SUCCESS;
}

// Its work still runs.
cu_result api::StreamDestroy(cu_stream stream) {
  SIM_TRY(streams.check(stream));
  streams.destroy(stream);
  return SUCCESS;
}

cu_result api::StreamGetCtx(cu_stream stream, cu_context *context) {
  SIM_TRY(check_started());
  if (!streams.all().count(stream)) SIM_TRY(resolve(stream));
  *context = stream->context;
  return SUCCESS;
}

cu_result api::StreamSynchronize(cu_stream stream) {
  SIM_TRY(resolve(stream));
  return wait_for({stream->last});
}

cu_result api::StreamQuery(cu_stream stream) {
  SIM_TRY(resolve(stream));
  return query(stream->last);
}

// The event may be another context's.
cu_result api::StreamWaitEvent(cu_stream stream, cu_event event, unsigned flags) {
  SIM_TRY(resolve(stream));
  if (!events.all().count(event)) return refuse(ERROR_INVALID_HANDLE, "no such event");
  if (flags) return refuse(ERROR_INVALID_VALUE, "a wait outside a capture takes no flags");
  stream->last = submit(stream->context, nullptr, {stream->last, event->last});
  return SUCCESS;
}

cu_result api::EventCreate(cu_event *event, unsigned flags) {
  SIM_TRY(check_context());
  *event = events.create();
  (*event)->is_timed = !(flags & GP_CU_EVENT_DISABLE_TIMING);
  return SUCCESS;
}

cu_result api::EventDestroy(cu_event event) {
  SIM_TRY(events.check(event));
  events.destroy(event);
  return SUCCESS;
}

cu_result api::EventRecord(cu_event event, cu_stream stream) {
  SIM_TRY(events.check(event));
  event->reached = nullptr;
  if (event->is_timed) {
    event->reached = std::make_shared<Clock::time_point>();
    SIM_TRY(enqueue(stream, [reached = event->reached] {
      *reached = Clock::now();
      return SUCCESS;
    }));
  }
  SIM_TRY(resolve(stream));
  event->last = stream->last;
  return SUCCESS;
}

cu_result api::EventQuery(cu_event event) {
  SIM_TRY(events.check(event));
  return query(event->last);
}

cu_result api::EventSynchronize(cu_event event) {
  SIM_TRY(events.check(event));
  return wait_for({event->last});
}

cu_result api::EventElapsedTime(float *milliseconds, cu_event start, cu_event end) {
  for (cu_event event : {start, end}) {
    SIM_TRY(events.check(event));
    if (!event->reached) return refuse(ERROR_INVALID_HANDLE, "the event holds no time");
    if (!event->last->done) return ERROR_NOT_READY;
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*end->reached - *start->reached).count();
  return SUCCESS;
}

} // namespace sim
