void called_back(int value);

static __attribute__((constructor)) void one_load(void)
{
    called_back(1);
}

static __attribute__((destructor)) void one_drop(void)
{
    called_back(10);
}
