// Prints only what OpenMP determines, so that every compiler must give the same text.
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <string>
#include <vector>

#define OMP(...) _Pragma(TEXT(omp __VA_ARGS__))
#define TEXT(...) #__VA_ARGS__
#define SHOW(value) std::printf("%s:%d %s = %lld\n", __func__, __LINE__, #value, (long long)(value))

void in_other_region(void (*work)());
void in_other_critical(void (*work)());
std::size_t other_lock_sizes();

static void regions() {
    for (int wanted : {0, 1}) {
        int threads = 0, level = 0, active = 0;
        OMP(parallel num_threads(3) if (wanted) proc_bind(close))
        OMP(master) threads = omp_get_num_threads(), level = omp_get_level(), active = omp_in_parallel();
        SHOW(threads * 100 + level * 10 + active);
        OMP(parallel) OMP(single) threads = omp_get_num_threads();
        SHOW(threads);
    }
    omp_set_max_active_levels(2);
    long pairs = 0;
    OMP(parallel for num_threads(2) schedule(dynamic) reduction(+ : pairs))
    for (int i = 0; i < 5; i++) {
        OMP(parallel for num_threads(3) schedule(guided) reduction(+ : pairs))
        for (int j = 0; j < 7; j++) pairs += i * j + omp_get_num_threads();
    }
    SHOW(pairs);

#define EIGHT(each, name) each(name##0) each(name##1) each(name##2) each(name##3) each(name##4) each(name##5) \
    each(name##6) each(name##7)
#define FORTY(each) EIGHT(each, a) EIGHT(each, b) EIGHT(each, c) EIGHT(each, d) EIGHT(each, e)
#define DECLARE(name) volatile int name = ++serial;
#define MIX(name) hash = hash * 31 + name;
    int serial = 0;
    unsigned hash = 0;
    double scale = 2.5;
    FORTY(DECLARE)
    OMP(parallel firstprivate(scale)) OMP(masked filter(1)) { FORTY(MIX) hash += scale * 2; }
    SHOW(hash);
}

// `owners` is a digest of which thread ran what, for the schedules that say.
#define LOOP(fixed, ...)                                                                  \
    {                                                                                     \
        long long sum = 0, owners = 0, last = -1;                                         \
        OMP(parallel for __VA_ARGS__ reduction(+ : sum, owners) firstprivate(last) lastprivate(last)) \
        for (Index i = from; i < to; i += 3) {                                            \
            sum += (i - from + 1) * (i - from + 1);                                       \
            owners += fixed * (i - from + 1) * omp_get_thread_num();                      \
            last = i - from;                                                              \
        }                                                                                 \
        std::printf(" %lld/%lld/%lld", sum, owners, from < to ? last : 0);                \
    }

template <class Index> static void loops(Index from) {
    for (int length : {0, 1, 7, 100, 1000}) {
        Index to = from + length;
        LOOP(1, schedule(static))
        LOOP(1, schedule(static, 1))
        LOOP(1, schedule(static, 7))
        LOOP(1, schedule(runtime))
        LOOP(0, schedule(dynamic, 2))
        LOOP(0, schedule(guided))
        LOOP(0, schedule(auto))
        std::printf("\n");
    }
}

#define IN_ORDER(...)                                   \
    {                                                   \
        unsigned hash = 0;                              \
        OMP(parallel for ordered schedule(__VA_ARGS__)) \
        for (int i = 50; i > 0; i--)                    \
            if (sched_yield(), i % 7) {                 \
                OMP(ordered) hash = hash * 31 + i;      \
            }                                           \
        SHOW(hash);                                     \
    }

static void ordered() {
    IN_ORDER(static) IN_ORDER(static, 3) IN_ORDER(dynamic) IN_ORDER(guided, 2) IN_ORDER(runtime) IN_ORDER(auto)
}

static int own = 5;
#pragma omp threadprivate(own)

static void sharing() {
    int parts[3] = {}, copies = 0, owned = 0, cells = 0;
    own = 7;
    OMP(parallel copyin(own) reduction(+ : copies, owned, cells)) {
        own += omp_get_thread_num();
        OMP(sections nowait) {
            OMP(section) parts[0] += 1;
            OMP(section) parts[1] += 20;
            OMP(section) parts[2] += 300;
        }
        for (int turn = 0; turn < 20; turn++) {
            std::string text;
            OMP(single copyprivate(text)) text.assign(turn + 30, 'x');
            copies += text.size();
            OMP(for collapse(2) schedule(dynamic) nowait)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < turn; j++) cells += i + j;
        }
        OMP(barrier)
        OMP(flush)
        owned += own;
    }
    SHOW(parts[0] + parts[1] + parts[2]), SHOW(copies), SHOW(owned), SHOW(cells);
}

using Numbers = std::vector<int>;
#pragma omp declare reduction(join : Numbers : omp_out.insert(omp_out.end(), omp_in.begin(), omp_in.end()))

static void reductions() {
    int most = 0, bins[4] = {};
    long double wide = 0;
    Numbers all;
    OMP(parallel)
    OMP(for reduction(max : most) reduction(+ : bins[:4]) reduction(join : all))
    for (int i = 0; i < 99; i++) most = std::max(most, i * 37 % 101), bins[i % 4] += i, all.push_back(i);
    OMP(parallel for simd reduction(+ : wide))
    for (int i = 0; i < 99; i++) wide += i;
    SHOW(most), SHOW(bins[1]), SHOW(bins[3]), SHOW(all.size()), SHOW(wide);
}

static volatile int counter;

static void count_slowly() {
    int before = counter;
    sched_yield();
    counter = before + 1;
}

static void orphaned_loop() {
    OMP(for schedule(dynamic))
    for (int i = 0; i < 200; i++) {
        OMP(critical) count_slowly();
        in_other_critical(count_slowly);
    }
}

static void exclusion() {
    in_other_region(orphaned_loop);
    orphaned_loop();
    SHOW(counter);
    OMP(parallel for)
    for (int i = 0; i < 200; i++) {
        OMP(critical(outer)) OMP(critical(inner) hint(omp_sync_hint_contended)) count_slowly();
    }
    SHOW(counter);
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    OMP(parallel for)
    for (int i = 0; i < 200; i++) {
        omp_set_nest_lock(&lock);
        counter = counter + omp_test_nest_lock(&lock);
        omp_unset_nest_lock(&lock), omp_unset_nest_lock(&lock);
    }
    omp_destroy_nest_lock(&lock);
    SHOW(counter), SHOW(other_lock_sizes() - sizeof(omp_lock_t) * 100 - sizeof(omp_nest_lock_t));
}

static int fibonacci(int n) {
    if (n < 2) return n;
    int a, b;
    OMP(task shared(a) untied if (n % 3)) {
        OMP(taskyield)
        a = fibonacci(n - 1);
    }
    OMP(task shared(b) final(n < 6)) b = fibonacci(n - 2);
    OMP(taskwait)
    return a + b;
}

struct Counted {
    static inline std::atomic<int> alive;
    int value = 3;
    Counted() { alive++; }
    Counted(const Counted &other) : value(other.value) { alive++; }
    ~Counted() { alive--; }
};

static void tasks() {
    OMP(parallel) OMP(single) {
        SHOW(fibonacci(15));
        unsigned chain = 1;
        for (int i = 0; i < 20; i++) {
            OMP(task depend(inout : chain) shared(chain)) chain = chain * 3 + i;
        }
        OMP(taskwait depend(in : chain))
        SHOW(chain);

        std::atomic<int> total{0};
        Counted counted;
        OMP(taskgroup) for (int i = 0; i < 20; i++) {
            OMP(task firstprivate(counted) shared(total)) OMP(task shared(total)) total += counted.value * i;
        }
        SHOW(total);
        for (int length : {0, 3, 100}) {
            int last = 0, sum = 0;
            OMP(taskloop grainsize(7) firstprivate(counted) lastprivate(last) shared(total))
            for (int i = 0; i < length; i++) total += counted.value * i, last = i;
            OMP(taskloop num_tasks(5) reduction(+ : sum))
            for (long i = length; i > 0; i -= 2) sum += i;
            SHOW(total), SHOW(length ? last : 0), SHOW(sum);
        }
    }
    SHOW(Counted::alive);
}

static void teams() {
    int sum = 0, owners = 0;
    OMP(teams distribute parallel for num_teams(3) dist_schedule(static, 4) reduction(+ : sum, owners))
    for (int i = 0; i < 50; i++) sum += i, owners += i * omp_get_team_num();
    SHOW(sum), SHOW(owners);
    OMP(target teams distribute parallel for schedule(dynamic) map(tofrom : sum) reduction(+ : sum))
    for (int i = 0; i < 50; i++) sum += i;
    SHOW(sum);
}

int main() {
    omp_set_num_threads(4);
    omp_set_schedule(omp_sched_static, 5);
    regions();
    loops<int>(-40), loops<unsigned>(4000000000u), loops<long>(-(1l << 40)), loops<unsigned long>(3ul << 62);
    ordered(), sharing(), reductions(), exclusion(), tasks(), teams();
}
