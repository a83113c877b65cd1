#include <stdio.h>
#include <textmetrics.h>

int main(void) {
    printf("assay %s\n", tm_version());
    return 0;
}
