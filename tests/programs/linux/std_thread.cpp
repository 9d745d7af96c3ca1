// C++ threads, futures, and exceptions that cross between them.
// @cflags -pthread
// @configs gcc-O2
// @full zig-O2
#include <atomic>
#include <cstdio>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

int main() {
    std::atomic<int> total{0};
    std::vector<std::thread> threads;
    for (int i = 1; i <= 4; i++) {
        threads.emplace_back([&total, i] {
            thread_local std::vector<int> own(1000, i);
            for (int value : own) {
                total += value;
            }
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    auto failing = std::async(std::launch::async, [] { throw std::runtime_error("from another thread"); });
    try {
        failing.get();
    } catch (const std::exception &error) {
        std::printf("%d %s\n", total.load(), error.what());
    }
}
