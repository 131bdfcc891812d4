// The record layouts are those of perf_event_open(2) for the sample_type below.
#include "daemon/perf/recorder.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>
#include <ctime>
#include <limits>

#include "support/perf_events.h"

namespace truecost {
namespace {

/// A record is stamped before it is published, so the newest wait for the next round.
constexpr std::chrono::milliseconds kSettlingTime{50};

struct SampleRecord {
  perf_event_header header;
  std::uint64_t address;
  std::uint32_t pid, tid;
};

struct TaskRecord {
  perf_event_header header;
  std::uint32_t pid, parent_pid;
};

/// The path follows it.
struct MapRecord {
  perf_event_header header;
  std::uint32_t pid, tid;
  std::uint64_t address, size, file_offset;
  std::uint32_t major, minor;
  std::uint64_t inode, generation;
  std::uint32_t protection, flags;
};

/// A mapping with its path and sample ID, and the note of an earlier loss that may come with it.
constexpr std::size_t kLongestRecord = sizeof(MapRecord) + PATH_MAX + 64;

template <typename Value>
Value load(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

perf_event_attr recording_event(std::chrono::nanoseconds sample_period, std::size_t ring_bytes) {
  const bool sampling = sample_period.count() > 0;
  // The clock, not cycles: it is the same on every machine and leaves the PMU to the counters.
  perf_event_attr event =
      command_event(PERF_TYPE_SOFTWARE, sampling ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_DUMMY);
  event.sample_period = sample_period.count();
  // With these, every kind of record ends in its time.
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  event.sample_id_all = 1;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  event.mmap = 1;
  event.mmap2 = 1;
  event.comm = 1;
  event.comm_exec = 1;
  event.task = 1;
  event.watermark = 1;
  event.wakeup_watermark = ring_bytes / 2;
  return event;
}

void replay(const char* record, bool samples_count, AddressSpaces& spaces) {
  const auto task = load<TaskRecord>(record);
  switch (task.header.type) {
    case PERF_RECORD_SAMPLE: {
      const auto sample = load<SampleRecord>(record);
      if (samples_count) spaces.sample(sample.pid, sample.address);
      break;
    }
    case PERF_RECORD_MMAP2: {
      const auto map = load<MapRecord>(record);
      spaces.map(map.pid, {map.address, map.size, map.file_offset, map.inode}, record + sizeof map);
      break;
    }
    case PERF_RECORD_COMM:
      if ((task.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) spaces.exec(task.pid);
      break;
    case PERF_RECORD_FORK:
      spaces.fork(task.parent_pid, task.pid);
      break;
    case PERF_RECORD_EXIT:
      spaces.exit_thread(task.pid);
      break;
    default:
      break;
  }
}

}  // namespace

Recorder::Recorder(pid_t parent, std::chrono::nanoseconds sample_period,
                   const std::vector<unsigned>& cpus, std::size_t ring_bytes,
                   const SampleWindow& window)
    : ring_bytes_(ring_bytes), window_(window) {
  const std::size_t size = ::sysconf(_SC_PAGESIZE) + ring_bytes;
  // An inherited event can have a ring only if it is bound to a CPU.
  for (const unsigned cpu : cpus) {
    Descriptor event = open_software_event(recording_event(sample_period, ring_bytes), parent,
                                           static_cast<int>(cpu));
    void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
    if (memory == MAP_FAILED) {
      throw Error("cannot map a perf buffer ({}); raise kernel.perf_event_mlock_kb with sysctl",
                  describe_errno());
    }
    rings_.push_back({std::move(event),
                      {static_cast<perf_event_mmap_page*>(memory),
                       [size](perf_event_mmap_page* page) { ::munmap(page, size); }}});
  }
}

std::vector<int> Recorder::descriptors() const {
  std::vector<int> all;
  all.reserve(rings_.size());
  for (const Ring& ring : rings_) all.push_back(ring.event.get());
  return all;
}

Seconds Recorder::time_seen() const {
  Seconds sum{};
  for (const Ring& ring : rings_) sum += time_seen_by(ring.event);
  return sum;
}

void Recorder::collect(const Ring& ring) {
  perf_event_mmap_page& page = *ring.page;
  const char* data = reinterpret_cast<const char*>(&page) + page.data_offset;
  const std::uint64_t head = std::atomic_ref(page.data_head).load(std::memory_order_acquire);
  const std::uint64_t tail = page.data_tail;
  const std::size_t size = head - tail;
  const std::size_t start = tail % ring_bytes_;
  const std::size_t before_wrap = std::min(size, ring_bytes_ - start);
  std::size_t offset = bytes_.size();
  bytes_.append(data + start, before_wrap).append(data, size - before_wrap);
  std::atomic_ref(page.data_tail).store(head);
  // PERF_RECORD_LOST comes only with the next record that fits, so not for the end of a run. What
  // every loss has in common is that the ring was full before we made room.
  lost_records_ |= std::atomic_ref(page.data_head).load() - tail + kLongestRecord >= ring_bytes_;

  while (offset < bytes_.size()) {
    const std::size_t length = load<perf_event_header>(&bytes_[offset]).size;
    const auto time = load<std::uint64_t>(&bytes_[offset + length - sizeof(std::uint64_t)]);
    pending_.push_back({time, offset, length});
    offset += length;
  }
}

void Recorder::replay_until(std::uint64_t time) {
  for (const Ring& ring : rings_) collect(ring);
  // A process can map a file on one CPU and be sampled in it on another.
  std::ranges::sort(pending_, {},
                    [](const Record& record) { return std::pair(record.time, record.offset); });
  std::vector<Record> later;
  std::string later_bytes;
  for (const Record& record : pending_) {
    if (record.time <= time) {
      const SampleWindow::Clock::time_point taken{std::chrono::nanoseconds(record.time)};
      replay(&bytes_[record.offset], window_.holds(taken), spaces_);
    } else {
      later.push_back({record.time, later_bytes.size(), record.size});
      later_bytes.append(bytes_, record.offset, record.size);
    }
  }
  pending_ = std::move(later);
  bytes_ = std::move(later_bytes);
}

void Recorder::drain() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  replay_until((now - kSettlingTime).count());
}

AddressSpaces& Recorder::finish() {
  replay_until(std::numeric_limits<std::uint64_t>::max());
  return spaces_;
}

}  // namespace truecost
