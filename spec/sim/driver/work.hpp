// Queued commands, and the order between them. Whatever is not ordered runs as the seed decides.
#pragma once

#include "driver.hpp"

#include <memory>
#include <vector>

namespace sim {

struct Work;
using Works = std::vector<std::shared_ptr<Work>>;

struct Work {
  cu_context context;
  Command command; // none for a mere meeting point
  Works after;
  bool done = false;
};

std::shared_ptr<Work> submit(cu_context context, Command command, Works after);

// Runs `goals` and what they come after, and nothing else, so that other work falls behind.
void finish(const Works &goals);

// The work of a context that has yet to run.
Works unfinished(cu_context context);

// Whether `work` is done. Asking again and again gets it done.
bool poll(const std::shared_ptr<Work> &work);

// streams.cpp

// Gives the last work of a stream, which the caller may replace with later work.
cu_result find_last_work(cu_stream stream, std::shared_ptr<Work> *&last);

// Gives the command that `call` would queue on the stream that it is handed.
cu_result intercept(Command &command, const std::function<cu_result(cu_stream)> &call);

} // namespace sim
