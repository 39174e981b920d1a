/* stress MILLISECONDS: threads that stay in the places where a sample could do harm. It aborts if anything
 * fails. */
#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <poll.h>
#include <stdexcept>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace
{

std::atomic<bool> stopping;
thread_local volatile unsigned long sink;
thread_local sigjmp_buf escape;

void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        abort();
    }
}

void spin(int rounds)
{
    errno = EDOM;
    for (int i = 0; i < rounds; i++)
        sink = sink + 1;
    require(errno == EDOM, "errno");
}

void allocate()
{
    std::vector<std::vector<char>> blocks;

    for (size_t bytes = 1; bytes < 300000; bytes += bytes / 2 + 1)
        blocks.emplace_back(bytes);
}

void load()
{
    void *library = dlopen("libgmp.so.10", RTLD_NOW);

    require(library && dlclose(library) == 0, "dlopen");
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return spin(1000), 0; }, nullptr);
}

void forks()
{
    int status = 1;
    pid_t child = fork();

    if (child == 0) {
        spin(200000);
        _exit(0);
    }
    require(waitpid(child, &status, 0) == child && status == 0, "fork");
    usleep(5000);
}

void throws()
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
        spin(10);
    }
}

void signals()
{
    if (sigsetjmp(escape, 1) == 0) // NOLINT(cert-err52-cpp)
        require(raise(SIGUSR1) != 0, "the handler returned");
}

void blocks()
{
    static const timespec moment = {0, 1000};
    static int queue = epoll_create1(0);
    epoll_event event{};
    sigset_t none;

    sigemptyset(&none);
    spin(3000);
    require(nanosleep(&moment, nullptr) == 0, "nanosleep");
    require(ppoll(nullptr, 0, &moment, &none) == 0, "ppoll");
    require(sigtimedwait(&none, nullptr, &moment) < 0 && errno == EAGAIN, "sigtimedwait");
    require(epoll_wait(queue, &event, 1, sink % 64 == 0) == 0, "epoll_wait");
}

/* pthread_exit unwinds with the program's own unwinder, which libunwind's would crash. */
void starts_threads()
{
    std::thread([] {
        std::vector<char> destroyed(100);

        spin(20000);
        pthread_exit(nullptr);
    }).join();
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<std::thread> threads;

    require(argc == 2, "usage");
    require(signal(SIGUSR1, [](int) { spin(5000), siglongjmp(escape, 1); }) != SIG_ERR, "signal"); // NOLINT
    for (auto *job : {allocate, load, forks, throws, signals, blocks, starts_threads})
        threads.emplace_back([job] {
            do
                job();
            while (!stopping);
        });
    require(poll(nullptr, 0, static_cast<int>(strtol(argv[1], nullptr, 10))) == 0, "poll");
    stopping = true;
    for (auto &thread : threads)
        thread.join();
    puts("unharmed");
}
