// Proofs, spot checks, and what a failure is held against.
#include "dispatch/runner.hpp"

#include <limits>

#include "dispatch/one_at_a_time.hpp"
#include "internal/program_parts.hpp"
#include "locum/text.hpp"

namespace locum::detail {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// A spot check may take a fiftieth of its task's time, at about 1e9 scalar operations a second.
constexpr double check_operations_per_second = 1e9 / 50;

bool trusted(const Target& target) { return target.device.unit().backend().trusted(); }

std::string proof_key(const Target& target) {
  const ListedVariant& variant = target.variant.listed;
  const std::string& key = target.users != nullptr ? target.users->code_key() : target.program.key;
  return concat("passed\n", target.device.unit().backend().name(), '\n', target.device.key(), '\n',
                target.program.kernel, '\n', key, '\n', variant.name, '\n', variant.fingerprint);
}

Sample sample_of(std::span<const ArrayView> results, double seconds) {
  const auto seed = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
  return {results, seed, seconds * check_operations_per_second};
}

void throw_if_wrong(const Fault& fault) {
  if (fault) throw Failure{Outcome::wrong_result, "spot check: " + *fault};
}

}  // namespace

bool writes_in_place(const Target& target) {
  return trusted(target) && target.variant.listed.in_place;
}

double task_bytes_limit(const Device& device, const Session& session) {
  if (session.shares_memory() && device.unit().backend().trusted()) return unlimited;
  const DeviceInfo& info = device.info();
  // A quarter, because whole buffers and other callers need room too.
  double limit = info.memory_bytes > 0 ? static_cast<double>(info.memory_bytes) / 4 : 0x1p30;
  if (info.largest_buffer_bytes > 0) {
    limit = std::min(limit, static_cast<double>(info.largest_buffer_bytes));
  }
  return limit;
}

void spot_check(const Stage& stage, const Task& task, std::span<const ArrayView> results,
                double seconds) {
  throw_if_wrong(stage.spot_check(task, sample_of(results, seconds)));
}

Runner::Cost Runner::run(const Target& target, const TicketStage& stage, const Ticket& ticket,
                         Transfer::Rules rules) {
  rules.in_place = writes_in_place(target);
  Cost cost = run(target, stage, ticket, rules, false);
  if (target.users != nullptr && !trusted(target) &&
      !target.variant.binary_trusted.exchange(true)) {
    engine_.proofs.store(proof_key(target), "ok");
  }
  return cost;
}

Runner::Cost Runner::run(const Target& target, const TicketStage& stage, const Ticket& ticket,
                         Transfer::Rules rules, bool proving) try {
  const Task& task = ticket.task;
  wrote_ = false;
  monitor_.throw_if_cancelled();
  const bool users = target.users != nullptr;
  rules.unchecked |= users;
  rules.suspect = users && target.device.unit().backend().in_worker();
  Transfer transfer(target.connection, task, staging_, rules);
  const step::Run run{target.variant.listed.name.c_str(),
                      target.program.kernel.c_str(),
                      target.program.key.c_str(),
                      task.params,
                      {},
                      users ? !target.variant.binary_trusted : proving};
  double seconds = 0;
  try {
    seconds = transfer.execute(run, monitor_);
  } catch (const Failure& failure) {
    wrote_ = rules.in_place && failure.outcome == Outcome::cancelled;
    throw;
  }
  if (proving || !(trusted(target) || rules.unchecked)) {
    const auto start = Clock::now();
    const std::vector<ArrayView> results = transfer.results();
    throw_if_wrong(
        stage.check_ticket(ticket, sample_of(results, proving ? 0 : seconds), staging_.team()));
    if (engine_.log.wants(LogLevel::trace)) {
      engine_.log.write(LogLevel::trace, concat("spot check, seconds: ", seconds_since(start)));
    }
  }
  wrote_ = true;
  transfer.commit();
  return {seconds, transfer.bytes_moved(), transfer.sent_part_of_a_buffer(), transfer.queued()};
} catch (const std::bad_alloc&) {
  throw Failure{Outcome::out_of_memory, "out of host memory"};
}

void Runner::ensure_proved(const Target& target) {
  if (target.variant.proved || trusted(target)) return;
  if (target.users != nullptr) return prove_users_code(target);
  if (!target.variant.listed.fingerprint.empty() && engine_.proofs.load(proof_key(target))) {
    target.variant.proved = true;
  } else {
    prove(target);
  }
}

void Runner::prove(const Target& target) {
  const auto start = Clock::now();
  bool ran_any = false;
  for (const Case& known : target.program.cases ? target.program.cases() : std::vector<Case>()) {
    ran_any = ran_any || !known.stage->done();
    run_case(target, known);
  }
  wrote_ = false;
  target.variant.lacks_cases = !ran_any;
  target.variant.proved = true;
  if (!ran_any) return;
  if (!target.variant.listed.fingerprint.empty()) engine_.proofs.store(proof_key(target), "ok");
  engine_.log.write(LogLevel::info,
                    concat("proved ", target.program.kernel, ' ', shown_key(target.program), " on ",
                           target.device.id(), " (", target.variant.listed.name, ") in ",
                           static_cast<int>(seconds_since(start) * 1e3), " ms"));
}

// The stand-in may have changed since another process proved the kernel, so what that process
// stored only says that the cached binary is sound.
void Runner::prove_users_code(const Target& target) {
  if (engine_.proofs.load(proof_key(target))) target.variant.binary_trusted = true;
  const std::vector<Case> cases = target.program.cases();
  for (const Case& known : cases) run_case(target, known);
  wrote_ = false;
  const bool empty = !cases.empty() && target.users->proof_was_empty();
  target.variant.lacks_cases = cases.empty() || empty;
  target.variant.proved = !empty;
}

void Runner::run_case(const Target& target, const Case& known) try {
  const double bytes = task_bytes_limit(target.device, *target.connection.session);
  for (OneAtATime stage(*known.stage); !stage.done();) {
    const auto ticket = stage.take({unlimited, bytes});
    run(target, stage, *ticket, {false, bytes}, true);
    stage.finish(*ticket);
  }
  if (const Fault fault = known.verify()) throw Failure{Outcome::wrong_result, *fault};
} catch (Failure& failure) {
  wrote_ = false;
  if (failure.outcome == Outcome::wrong_result && target.users == nullptr) {
    failure.message = concat("known answer '", known.name, "': ", failure.message);
  }
  // The caller's arguments are not at fault: the plugin misreads a well-formed task.
  if (failure.outcome == Outcome::bad_argument) failure.outcome = Outcome::wrong_result;
  throw;
}

void Runner::blame(const Target& target, ProgramRecord& record, const Failure& failure) {
  if (failure.remembered || failure.ends_call()) return;
  if (target.variant.tuned()) return drop_shape(target, failure);
  const bool users = target.users != nullptr;
  if (failure.outcome != Outcome::unsupported && !users)
    target.device.health().record_failure(failure);
  if (failure.this_task_only) return;
  // The variants of users' code share one source.
  if (failure.outcome == Outcome::unsupported ||
      (users && failure.outcome == Outcome::build_failed)) {
    record.known_failure.set(failure);
  }
  if (failure.blames_variant()) target.variant.known_failure.set(failure);
  // The fault may lie in a cached binary. Without its proof, it is built afresh.
  if (failure.blames_variant() || failure.loses_device()) {
    target.variant.proved = target.variant.binary_trusted = false;
    engine_.proofs.erase(proof_key(target));
  }
}

// The device is judged by its usual shape, which comes next, so it need not rest.
void Runner::drop_shape(const Target& target, const Failure& failure) {
  if (failure.outcome == Outcome::out_of_memory) return;
  target.variant.known_failure.set(failure);
  engine_.proofs.erase(proof_key(target));
  engine_.proofs.erase(target.variant.shape_key);
  if (failure.loses_device()) target.device.health().record_success();
}

}  // namespace locum::detail
