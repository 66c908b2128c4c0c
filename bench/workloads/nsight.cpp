// workload-nsight write PATH EVENTS: an export of Nsight Systems, with the columns of schema 3.25
// and the mix of a PyTorch run under emit_nvtx. It prints its numbers of zones and GPU operations.
// workload-nsight read PATH: steps through every row of its events, and takes each column's value.
#include <fmt/core.h>
#include <sqlite3.h>

#include <cstdlib>
#include <string>

namespace {

constexpr const char* schema = R"(
  PRAGMA journal_mode = OFF;
  CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId,
    returnValue, callchainId);
  CREATE TABLE NVTX_EVENTS (start, end, eventType, rangeId, category, color, text, globalTid,
    endGlobalTid, textId, domainId, uint64Value, int64Value, doubleValue, uint32Value, int32Value,
    floatValue, jsonTextId, jsonText, binaryData);
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, greenContextId, streamId,
    correlationId, globalPid, demangledName, shortName, mangledName, launchType, cacheConfig,
    registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory,
    dynamicSharedMemory, localMemoryPerThread, localMemoryTotal, gridId, sharedMemoryExecuted,
    graphNodeId, sharedMemoryLimitConfig, qmdBulkReleaseDone, qmdPreexitDone, qmdLastCtaDone, graphId,
    clusterX, clusterY, clusterZ, clusterSchedulingPolicy, maxPotentialClusterSize, maxActiveClusters,
    sharedMemoryRequestedPercentage, tensorSizeMinusOneElements);
  INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaStreamIsCapturing_v10000');
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)
  INSERT INTO StringIds SELECT 100 + i, '_ZN2at6native29vectorized_elementwise_kernelILi' || i ||
    'ENS0_15CUDAFunctor_addIfEESt5arrayIPcLm3EEEEviT0_T1_' FROM n;
)";

// Of eight events, five are ranges, two calls and one a kernel.
constexpr int events_per_operator = 8;

std::string rows_for(long operators) {
  const auto counting = [&](int each) {
    return fmt::format(
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {}) ",
        operators * each - 1);
  };
  return counting(5) + R"(INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId)
      SELECT 1000000000 + i / 5 * 20000 + i % 5 * 1000, 1000000000 + i / 5 * 20000 + 19000 - i % 5 * 1000, 59,
        'aten::op' || (i % 40) || ', op_id = ' || i, 281476838981743, 0 FROM n;)" +
         counting(2) + R"(INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
      SELECT 1000005000 + i / 2 * 20000 + i % 2 * 2000, 1000006000 + i / 2 * 20000 + i % 2 * 6000 + i * 7 % 300, 0,
        281476838981743, i + 1, 2 - i % 2, 0, NULL FROM n;)" +
         counting(1) + R"(INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
      SELECT 1000014000 + i * 20000, 1000020000 + i * 20000 + i * 37 % 9000, 0, 1, NULL, 7, 2 * i + 2,
        281476838981632, 100 + i % 100, 100 + i % 100, 100 + i % 100, 1, 1, 32, 1024 + i % 7, 1, 1, 128, 1, 1, 0, 0,
        0, 147062784, i, 32768, NULL, 0, NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0, 0, NULL, NULL FROM n;)";
}

long read_rows(sqlite3* database) {
  long sum = 0;
  for (const std::string table :
       {"NVTX_EVENTS", "CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_KERNEL"}) {
    sqlite3_stmt* rows = nullptr;
    sqlite3_prepare_v2(database, ("SELECT * FROM " + table).c_str(), -1, &rows, nullptr);
    const int width = sqlite3_column_count(rows);
    while (sqlite3_step(rows) == SQLITE_ROW) {
      for (int i = 0; i < width; ++i) {
        sum ^= sqlite3_column_type(rows, i) == SQLITE_TEXT ? *sqlite3_column_text(rows, i)
                                                           : sqlite3_column_int64(rows, i);
      }
    }
    sqlite3_finalize(rows);
  }
  return sum;
}

}  // namespace

int main(int count, char** words) {
  sqlite3* database = nullptr;
  if (count < 3 || sqlite3_open(words[2], &database) != SQLITE_OK) return 2;
  if (count == 3) {
    fmt::print("{}\n", read_rows(database));
  } else {
    const long operators = std::atol(words[3]) / events_per_operator;
    if (sqlite3_exec(database, (schema + rows_for(operators)).c_str(), nullptr, nullptr, nullptr) !=
        SQLITE_OK)
      return 1;
    fmt::print("{} {}\n", operators * (events_per_operator - 1), operators);
  }
  return sqlite3_close(database);
}
