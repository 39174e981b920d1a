void called_back(int value);

static __attribute__((constructor)) void two_load(void)
{
    called_back(2);
}

static __attribute__((destructor)) void two_drop(void)
{
    called_back(20);
}
