/* Prints what a program can see of its surroundings, which sampling must not change. */
#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t urgent_signals;

static void spin(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 40; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static void count_urgent(int number)
{
    urgent_signals += number == SIGURG;
}

static int count_descriptors(void)
{
    DIR *listing = opendir("/proc/self/fd");
    int count = 0;

    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static __attribute__((noinline)) void after_reset(void)
{
    for (int number = 1; number < SIGRTMIN; number++)
        (void)signal(number, SIG_DFL);
    closefrom(3);
    spin();
    printf("descriptors %d\n", count_descriptors());
}

int main(void)
{
    printf("default action %d\n", signal(SIGURG, count_urgent) == SIG_DFL);
    spin();
    printf("single-threaded %d, descriptors %d\n", __libc_single_threaded, count_descriptors());
    (void)raise(SIGURG);
    printf("urgent signals %d\n", urgent_signals);
    after_reset();
    printf("alone in its thread group %d\n", unshare(CLONE_THREAD) == 0);
    (void)fflush(stdout);
    syscall(SYS_exit, 7);
}
