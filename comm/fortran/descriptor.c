#include "comm/fortran/descriptor.h"

enum {
    DERIVED_TYPE = 5
};

struct descriptor *descriptor_convert(const struct standard_descriptor *standard,
                                      struct descriptor *own)
{
    own->first = standard->first;
    own->offset = 0;
    own->element_size = standard->element_size;
    own->version = 0;
    own->rank = standard->rank;
    own->type = DERIVED_TYPE;
    own->attribute = 0;
    own->span = standard->element_size ? (ptrdiff_t)standard->element_size : 1;
    for (int i = 0; i < own->rank; i++)
        if (standard->dimensions[i].stride % own->span != 0)
            own->span = 1;
    for (int i = 0; i < own->rank; i++) {
        own->dimensions[i].stride = standard->dimensions[i].stride / own->span;
        own->dimensions[i].lower_bound = 1;
        own->dimensions[i].upper_bound = standard->dimensions[i].count;
        own->offset -= own->dimensions[i].stride;
    }
    return own;
}
