// Threads that wait in ways that the profiler is not told of, while another makes more accesses than its ring holds.
#include <atomic>
#include <cstdio>
#include <future>
#include <thread>

static std::atomic<long> handed, tasked, brief;

static void count_to(long end)
{
    while (handed.load() + 1 < end)
        ++handed;
    ++handed;
}

int main()
{
    std::promise<void> done;
    const std::future<void> ready = done.get_future();
    std::thread waiter([&] {
        ready.wait();
        count_to(600000);
    });
    count_to(300000);
    done.set_value();
    waiter.join();

#pragma omp parallel num_threads(3)
#pragma omp single
    for (int task = 0; task < 4; task++) {
#pragma omp task
        for (int step = 0; step < 100000; step++)
            ++tasked;
    }

    for (int i = 0; i < 100; i++)
        std::thread([] { ++brief; }).join();
    std::printf("%ld %ld %ld\n", handed.load(), tasked.load(), brief.load());
}
