#include "work.hpp"

#include <algorithm>
#include <map>

namespace sim {
namespace {

Works &pending = *new Works;

struct Place {
  size_t awaited = 0;
  std::vector<Work *> followers;
};

// Notes the place of all unfinished work up to `goals`, and gives that which can start.
std::vector<Work *> survey(const Works &goals, std::map<Work *, Place> &places) {
  std::vector<Work *> unvisited, ready;
  auto place_of = [&](Work *work) -> Place & {
    if (!places.count(work)) unvisited.push_back(work);
    return places[work];
  };
  for (const auto &goal : goals)
    if (goal && !goal->done) place_of(goal.get());
  while (!unvisited.empty()) {
    Work *work = unvisited.back();
    unvisited.pop_back();
    for (const auto &earlier : work->after) {
      if (!earlier || earlier->done) continue;
      place_of(earlier.get()).followers.push_back(work);
      places[work].awaited++;
    }
    if (places[work].awaited == 0) ready.push_back(work);
  }
  return ready;
}

void run(Work &work) {
  if (work.command && !work.context->fault) work.context->fault = work.command();
  work = {work.context, nullptr, {}, true};
}

} // namespace

std::shared_ptr<Work> submit(cu_context context, Command command, Works after) {
  return pending.emplace_back(new Work{context, std::move(command), std::move(after)});
}

void finish(const Works &goals) {
  std::map<Work *, Place> places;
  std::vector<Work *> ready = survey(goals, places);
  // Either branches take turns, or each runs on for as long as it can.
  const bool take_turns = choose(2);
  for (size_t released = 0; !ready.empty();) {
    size_t candidates = take_turns || released == 0 ? ready.size() : released;
    std::swap(ready[ready.size() - 1 - choose(unsigned(candidates))], ready.back());
    Work *work = ready.back();
    ready.pop_back();
    run(*work);
    released = 0;
    for (Work *follower : places[work].followers) {
      if (--places[follower].awaited > 0) continue;
      ready.push_back(follower);
      released++;
    }
  }
  auto is_done = [](const auto &work) { return work->done; };
  pending.erase(std::remove_if(pending.begin(), pending.end(), is_done), pending.end());
}

Works unfinished(cu_context context) {
  Works found;
  std::copy_if(pending.begin(), pending.end(), std::back_inserter(found),
               [=](const auto &work) { return work->context == context; });
  return found;
}

bool poll(const std::shared_ptr<Work> &work) {
  if (choose(4) == 0) finish({work});
  return !work || work->done;
}

} // namespace sim
