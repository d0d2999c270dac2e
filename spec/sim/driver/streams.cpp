// Streams and events. Work is queued, and runs at a seeded moment no later than the next wait.
#include "driver.hpp"

#include <chrono>
#include <deque>
#include <memory>
#include <optional>

using Clock = std::chrono::steady_clock;

struct CUstream_st {
  cu_context context;
  std::deque<sim::Command> queue;
};

struct CUevent_st {
  cu_context context;
  // NULL until recorded, then empty until reached. The queue may hold it longer than the event.
  std::shared_ptr<std::optional<Clock::time_point>> reached;
};

namespace sim {
namespace {

auto &streams = *new Handles<CUstream_st>("stream", ledger.streams);
auto &events = *new Handles<CUevent_st>("event", ledger.events);

cu_result drain(cu_stream stream) {
  cu_result &fault = stream->context->fault;
  for (; !stream->queue.empty(); stream->queue.pop_front())
    if (!fault) fault = stream->queue.front()();
  return fault;
}

} // namespace

cu_result enqueue(cu_stream stream, Command command) {
  SIM_TRY(streams.check(stream));
  stream->queue.push_back(std::move(command));
  if (choose(4) == 0) drain(stream); // a fault is for a later call to report
  return SUCCESS;
}

cu_result synchronize_context() {
  for (cu_stream stream : streams.all())
    if (stream->context == current_context()) drain(stream);
  return current_context()->fault;
}

cu_result api::StreamCreate(cu_stream *stream, unsigned) {
  SIM_TRY(check_context());
  *stream = streams.create();
  return SUCCESS;
}

cu_result api::StreamDestroy(cu_stream stream) {
  SIM_TRY(streams.check(stream));
  drain(stream);
  streams.destroy(stream);
  return SUCCESS;
}

cu_result api::StreamSynchronize(cu_stream stream) {
  SIM_TRY(streams.check(stream));
  return drain(stream);
}

cu_result api::EventCreate(cu_event *event, unsigned) {
  SIM_TRY(check_context());
  *event = events.create();
  return SUCCESS;
}

cu_result api::EventDestroy(cu_event event) {
  SIM_TRY(events.check(event));
  events.destroy(event);
  return SUCCESS;
}

cu_result api::EventRecord(cu_event event, cu_stream stream) {
  SIM_TRY(events.check(event));
  event->reached = std::make_shared<std::optional<Clock::time_point>>();
  return enqueue(stream, [reached = event->reached] {
    *reached = Clock::now();
    return SUCCESS;
  });
}

cu_result api::EventElapsedTime(float *milliseconds, cu_event start, cu_event end) {
  for (cu_event event : {start, end}) {
    SIM_TRY(events.check(event));
    if (!event->reached) return refuse(ERROR_INVALID_HANDLE, "the event was never recorded");
    if (!*event->reached) return ERROR_NOT_READY;
  }
  *milliseconds =
      std::chrono::duration<float, std::milli>(**end->reached - **start->reached).count();
  return SUCCESS;
}

} // namespace sim
