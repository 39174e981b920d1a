#include <cstdio>

extern "C" double partial_sum(int term_count);

namespace basel
{
void print_sum(int term_count)
{
    std::printf("%.6f\n", partial_sum(term_count));
}
} // namespace basel

int main()
{
    basel::print_sum(1000);
}
