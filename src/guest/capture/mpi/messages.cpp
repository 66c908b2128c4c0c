// Sends, receives and the calls that complete them. The numbers are the places of arguments, from
// 0.
//
// MPI keeps messages in order if they have the same sender, receiver, communicator and tag. So both
// ends count those, and the nth send is linked to the nth receive.
#include <memory_resource>
#include <optional>
#include <vector>

#include "capture/mpi/call.hpp"

namespace skein::mpi {
namespace {

skein_site sent_site = {"MPI sent", category};
skein_site received_site = {"MPI received", category};

struct Message {
  const Communicator* group;
  int peer;  // in MPI_COMM_WORLD
  int tag;
  uint64_t bytes;
};

// A request that is a receive, or a send that can be started many times.
struct Request {
  std::shared_ptr<const Communicator> group;
  std::optional<Message> send;
};
using Requests = std::unordered_map<Word, Request>;

struct Traffic {
  Traffic() { spare_requests.reserve(256); }

  CallMutex mutex;
  std::unordered_map<uint64_t, uint64_t> counts;  // of the messages of each channel
  std::array<std::pair<uint64_t, uint64_t*>, 64> recent_counts{};  // some of those, by their keys
  Requests requests;
  std::vector<Requests::node_type> spare_requests;  // so that a receive allocates nothing
};

uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

// 0 once there are too many channels, as in a program that makes up a tag for each message.
skein_id meeting_for(const Message& message, bool is_sent) {
  constexpr size_t most_channels = size_t{1} << 18;
  const int own = message.group->own_rank;
  const uint64_t ends = uint64_t{static_cast<uint32_t>(is_sent ? own : message.peer)} << 32 |
                        static_cast<uint32_t>(is_sent ? message.peer : own);
  const uint64_t channel = scramble(scramble(message.group->hash + ends) + message.tag);
  auto& traffic = capture::lasting<Traffic>();
  const std::scoped_lock lock(traffic.mutex);
  // A rank that sends to itself counts both ends.
  const uint64_t key = channel + (is_sent ? 1 : 0);
  auto& [recent_key, count] = traffic.recent_counts[key % traffic.recent_counts.size()];
  const bool is_recent = count != nullptr && recent_key == key;
  if (!is_recent && traffic.counts.size() == most_channels && !traffic.counts.contains(key)) {
    skein_source_finding("source_incomplete", 1,
                         "A rank has used over 262,144 combinations of peer, communicator and tag, "
                         "so later messages with new ones are not linked.");
    return 0;
  }
  if (!is_recent) std::tie(recent_key, count) = std::pair(key, &traffic.counts[key]);
  return live::meeting_point(scramble(scramble(channel) + ++*count));
}

source::Transfer transfer_of(const Message& message, live::TransferRole role) {
  return {role,
          message.peer,
          message.tag,
          message.bytes,
          meeting_for(message, role == live::TransferRole::sends),
          message.group->text()};
}

// None for MPI_PROC_NULL, and for a peer outside the job. The count is followed by type, peer and
// tag.
std::optional<Message> sent_by(const Call& call, size_t count, size_t communicator) {
  const Communicator* const group = call.communicator(communicator).get();
  const int peer = group != nullptr ? group->world_rank_of(call.number(count + 2)) : -1;
  if (peer < 0) return std::nullopt;
  return Message{group, peer, call.number(count + 3), call.bytes(count)};
}

void note_send(const Call& call, const std::optional<Message>& message) {
  if (!message) return;
  const source::Transfer transfer = transfer_of(*message, live::TransferRole::sends);
  skein_source_transfer_args(call.zone, &transfer);
}

std::optional<Message> received_in(const Communicator* group, const int* status) {
  const int peer = group != nullptr ? group->world_rank_of(status[library.status_source]) : -1;
  int64_t bytes = 0;
  if (peer < 0 || library.get_elements_x(status, library.byte, &bytes) != 0) return std::nullopt;
  return Message{group, peer, status[library.status_source + 1], static_cast<uint64_t>(bytes)};
}

// The mark is the moment at which the message is there, which is what a wait for it ends with.
void note_receive(const std::optional<Message>& message) {
  if (!message) return;
  const source::Transfer transfer = transfer_of(*message, live::TransferRole::receives);
  skein_source_transfer_mark(&received_site, &transfer);
}

// Gives the call a status where the program wants none.
int* status_of(Call& call, size_t place, void* own) {
  if (call.words[place] == library.ignored_status) call.words[place] = reinterpret_cast<Word>(own);
  return as_pointer<int>(call.words[place]);
}

// The status is the last argument. False if the call failed.
bool run_receive(Call& call, size_t communicator, const int* has_message = nullptr) {
  alignas(Word) std::array<int, 6> own{};
  const int* const status = status_of(call, call.size - 1, own.data());
  if (!call.run()) return false;
  if (has_message == nullptr || *has_message != 0)
    note_receive(received_in(call.communicator(communicator).get(), status));
  return true;
}

void keep_request(const Call& call, Request request) {
  auto& traffic = capture::lasting<Traffic>();
  const std::scoped_lock lock(traffic.mutex);
  const Word handle = library.handle_in(call.words[6]);
  if (traffic.spare_requests.empty()) return void(traffic.requests[handle] = std::move(request));
  Requests::node_type spare = std::move(traffic.spare_requests.back());
  traffic.spare_requests.pop_back();
  spare.key() = handle;
  traffic.requests.insert(std::move(spare)).position->second = std::move(request);
}

void run_start(Call& call, int count, Word handles) {
  if (!call.run()) return;
  auto& traffic = capture::lasting<Traffic>();
  for (int i = 0; i < count; ++i) {
    std::unique_lock lock(traffic.mutex);
    const auto found = traffic.requests.find(library.handle_in(handles, i));
    if (found == traffic.requests.end() || !found->second.send) continue;
    const Message message = *found->second.send;
    lock.unlock();
    const source::Transfer transfer = transfer_of(message, live::TransferRole::sends);
    skein_source_transfer_mark(&sent_site, &transfer);
  }
}

// The receives among the requests of a call that may complete some. They are out of the table
// meanwhile, since MPI may give the handle of a completed one to another thread at once.
class Completion {
 public:
  // The statuses are the last argument.
  Completion(Call& call, int count, Word handles, int status_count) {
    if (handles == 0) return;
    auto& traffic = capture::lasting<Traffic>();
    const std::scoped_lock lock(traffic.mutex);
    for (int i = 0; i < count && !traffic.requests.empty(); ++i) {
      Requests::node_type request = traffic.requests.extract(library.handle_in(handles, i));
      if (!request) continue;
      taken_.resize(count);
      taken_[i] = std::move(request);
    }
    if (taken_.empty()) return;
    handles_ = handles;
    own_statuses_.resize(status_count * library.status_ints / 2 + 1);
    statuses_ = status_of(call, call.size - 1, own_statuses_.data());
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  // MPI has changed the handles of those that it is done with.
  ~Completion() {
    if (taken_.empty()) return;
    auto& traffic = capture::lasting<Traffic>();
    const std::scoped_lock lock(traffic.mutex);
    for (int i = 0; i < std::ssize(taken_); ++i) {
      Requests::node_type& request = taken_[i];
      if (!request) continue;
      if (request.key() == library.handle_in(handles_, i)) {
        traffic.requests.insert(std::move(request));
      } else if (traffic.spare_requests.size() < traffic.spare_requests.capacity()) {
        traffic.spare_requests.push_back(std::move(request));
      }
    }
  }

  // MPI_UNDEFINED, which is negative, is no request.
  void complete(int request, int status_place) const {
    if (request < 0 || request >= std::ssize(taken_) || !taken_[request]) return;
    const Request& done = taken_[request].mapped();
    const int* const status = statuses_ + status_place * library.status_ints;
    int is_cancelled = 0;
    if (done.send || library.test_cancelled(status, &is_cancelled) != 0 || is_cancelled != 0)
      return;
    note_receive(received_in(done.group.get(), status));
  }

 private:
  std::array<std::byte, 512> room_;  // enough for a few requests
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size(),
                                              std::pmr::new_delete_resource()};
  std::pmr::vector<Requests::node_type> taken_{&memory_};  // by place; empty if there is none
  std::pmr::vector<Word> own_statuses_{&memory_};          // as words, for their alignment
  Word handles_ = 0;
  const int* statuses_ = nullptr;
};

// A test has a flag before its status, which a wait lacks.
bool has_completed(const Call& call, size_t arguments_of_a_wait) {
  return call.size == arguments_of_a_wait || *as_pointer<int>(call.words[call.size - 2]) != 0;
}

}  // namespace

void watch_send(Call& call) {
  if (call.run()) note_send(call, sent_by(call, 1, 5));
}

void watch_send_init(Call& call) {
  if (!call.run()) return;
  if (const std::optional<Message> message = sent_by(call, 1, 5))
    keep_request(call, {call.communicator(5), message});
}

void watch_recv(Call& call) {
  run_receive(call, 5);
}

void watch_irecv(Call& call) {
  if (!call.run()) return;
  // All requests for MPI_PROC_NULL may share one handle, also with sends.
  const int source = call.number(3);
  if (source >= 0 || source == library.any_source) keep_request(call, {call.communicator(5)});
}

void watch_sendrecv(Call& call) {
  if (run_receive(call, 10)) note_send(call, sent_by(call, 1, 10));
}

void watch_sendrecv_replace(Call& call) {
  if (run_receive(call, 7)) note_send(call, sent_by(call, 1, 7));
}

void watch_mprobe(Call& call) {
  run_receive(call, 2);
}

void watch_improbe(Call& call) {
  run_receive(call, 2, as_pointer<int>(call.words[3]));
}

void watch_start(Call& call) {
  run_start(call, 1, call.words[0]);
}

void watch_startall(Call& call) {
  run_start(call, call.number(0), call.words[1]);
}

void watch_request_free(Call& call) {
  if (call.words[0] != 0) {
    auto& traffic = capture::lasting<Traffic>();
    const std::scoped_lock lock(traffic.mutex);
    traffic.requests.erase(library.handle_in(call.words[0]));
  }
  call.run();
}

void watch_wait(Call& call) {
  const Completion completion(call, 1, call.words[0], 1);
  if (call.run() && has_completed(call, 2)) completion.complete(0, 0);
}

void watch_waitall(Call& call) {
  const Completion completion(call, call.number(0), call.words[1], call.number(0));
  if (!call.run() || !has_completed(call, 3)) return;
  for (int i = 0; i < call.number(0); ++i) completion.complete(i, i);
}

void watch_waitany(Call& call) {
  const Completion completion(call, call.number(0), call.words[1], 1);
  if (call.run() && has_completed(call, 4)) completion.complete(*as_pointer<int>(call.words[2]), 0);
}

void watch_waitsome(Call& call) {
  const Completion completion(call, call.number(0), call.words[1], call.number(0));
  if (!call.run()) return;
  const int count = *as_pointer<int>(call.words[2]);
  for (int i = 0; i < count; ++i) completion.complete(as_pointer<int>(call.words[3])[i], i);
}

}  // namespace skein::mpi
