/* lama-vrun where it cannot work. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    fputs(
        "lama-vrun: virtual ranks need x86-64 and glibc 2.33 or later, and this was built without. "
        "Run the program without lama-vrun\n",
        stderr);
    return EXIT_FAILURE;
}
