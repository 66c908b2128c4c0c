/* A job system that was instrumented for Tracy. Its one argument names the scenario. A job's steps
 * are called by hand, since the sanitizers do not follow a switch of stacks. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <tracy/TracyC.h>

struct Job {
  const char* name;
  TracyCZoneCtx zone;
};

static struct Job jobs[] = {{"load", 0}, {"paint", 0}};
static TracyCLockCtx queue_lock;

static void* begin_jobs(void* unused) {
  TracyCZoneN(scheduling, "schedule", 1);
  for (int i = 0; i < 2; ++i) {
    TracyCFiberEnter(jobs[i].name);
    TracyCSetThreadName("first");
    TracyCZoneN(zone, "job", 1);
    jobs[i].zone = zone;
    TracyCLockBeforeLock(queue_lock);
  }
  TracyCFiberLeave;
  TracyCZoneEnd(scheduling);
  return unused;
}

/* In the order that they began, which on one track would not nest. It never leaves the last. */
static void* end_jobs(void* unused) {
  TracyCSetThreadName("second");
  for (int i = 0; i < 2; ++i) {
    TracyCFiberEnter(jobs[i].name);
    TracyCLockAfterLock(queue_lock);
    TracyCZoneN(step, "step", 1);
    TracyCZoneEnd(step);
    TracyCLockAfterUnlock(queue_lock);
    TracyCZoneEnd(jobs[i].zone);
  }
  return unused;
}

static void on_new_thread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}

static void move(void) {
  TracyCLockAnnounce(queue_lock);
  on_new_thread(begin_jobs);
  on_new_thread(end_jobs);
  TracyCSetThreadName("main");
  TracyCFiberEnter(jobs[1].name);
  TracyCFiberLeave;
  TracyCLockTerminate(queue_lock);
}

/* More than a session has slots, beside one that lives throughout. */
static void churn(void) {
  char name[32];
  TracyCFiberEnter(jobs[0].name);
  TracyCZoneN(lasting, "lasting", 1);
  for (int i = 0; i < 17000; ++i) {
    snprintf(name, sizeof name, "request %d", i);
    TracyCFiberEnter(name);
    TracyCZoneN(zone, "serve", 1);
    TracyCZoneEnd(zone);
    TracyCFiberEnter(jobs[0].name);
  }
  TracyCZoneEnd(lasting);
  TracyCFiberLeave;
}

static void* intrude(void* unused) {
  TracyCSetThreadName("intruder");
  TracyCFiberEnter(jobs[0].name);
  TracyCZoneN(zone, "step", 1);
  TracyCZoneEnd(zone);
  TracyCFiberLeave;
  return unused;
}

static void share(void) {
  TracyCFiberEnter(jobs[0].name);
  on_new_thread(intrude);
  TracyCFiberLeave;
}

static void die(void) {
  TracyCLockAnnounce(queue_lock);
  on_new_thread(begin_jobs);
  raise(SIGKILL);
}

static void lock(void) {
  TracyCSharedLockCtx assets;
  TracyCLockAnnounce(queue_lock);
  TracyCSharedLockAnnounce(assets);
  TracyCSharedLockCustomName(assets, "textures and more", 8);
  for (int depth = 0; depth < 2; ++depth) {
    TracyCLockBeforeLock(queue_lock);
    TracyCLockAfterLock(queue_lock);
  }
  TracyCSharedLockAfterTrySharedLock(assets, 0);
  TracyCSharedLockAfterTrySharedLock(assets, 1);
  TracyCLockAfterUnlock(queue_lock);
  TracyCLockMark(queue_lock);
  TracyCMessageL("still held");
  TracyCLockAfterUnlock(queue_lock);
  TracyCSharedLockAfterSharedUnlock(assets);
  TracyCSharedLockTerminate(assets);
  TracyCLockTerminate(queue_lock);
}

/* The outer zone spans many blocks of the trace before it is named. */
static void name_zones(void) {
  TracyCZoneN(outer, "task", 1);
  for (int i = 0; i < 150000; ++i) {
    TracyCZoneN(zone, "task", 1);
    if (i % 3 == 1) TracyCZoneName(zone, "decode", 6);
    TracyCZoneEnd(zone);
  }
  TracyCZoneName(outer, "early", 5);
  TracyCZoneNameF(outer, "%s", "level");
  TracyCZoneEnd(outer);
}

int main(int count, char** words) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"move", move}, {"churn", churn}, {"share", share},
                   {"die", die},   {"lock", lock},   {"name", name_zones}};
  for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(words[1], scenarios[i].name) == 0) scenarios[i].run();
  }
  return 0;
}
