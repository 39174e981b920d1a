// C++ names of each shape, and symbols that a report renames.
namespace algebra
{
enum Order { ROWS, COLUMNS };

template <class T, int N, Order O> struct Matrix {
    Matrix()
    {
    }
    ~Matrix()
    {
    }
    template <class U> void scale(U) const
    {
    }
    void operator*=(int)
    {
    }
};

template <class T> struct Box {
};

template <class T> void invert(T)
{
}
} // namespace algebra

namespace
{
void hidden()
{
}
} // namespace

static void local(int)
{
}

extern "C" void __gmpn_fake__adx()
{
}
extern "C" void __solver_MOD_step()
{
}

extern "C" void plugin()
{
    algebra::Matrix<algebra::Box<algebra::Box<void (*)(int(&)[3])>>, -12, algebra::COLUMNS> matrix;

    matrix.scale(1.0);
    matrix *= 2;
    algebra::invert(1);
    hidden();
    local(1);
    [] {}();
    __gmpn_fake__adx();
    __solver_MOD_step();
}
