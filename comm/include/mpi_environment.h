/* Part of mpi.h. */

/* Starting and ending */
LAMA_MPI_FUNCTION(int, MPI_Init_thread, (int *argc, char ***argv, int required, int *provided));
LAMA_MPI_FUNCTION(int, MPI_Init, (int *argc, char ***argv));
LAMA_MPI_FUNCTION(int, MPI_Finalize, (void));
LAMA_MPI_FUNCTION(int, MPI_Initialized, (int *flag));
LAMA_MPI_FUNCTION(int, MPI_Finalized, (int *flag));
LAMA_MPI_FUNCTION(int, MPI_Abort, (MPI_Comm comm, int errorcode));
LAMA_MPI_FUNCTION(int, MPI_Query_thread, (int *provided));
LAMA_MPI_FUNCTION(int, MPI_Is_thread_main, (int *flag));
LAMA_MPI_FUNCTION(int, MPI_Get_version, (int *version, int *subversion));
LAMA_MPI_FUNCTION(int, MPI_Get_library_version, (char *version, int *resultlen));
LAMA_MPI_FUNCTION(int, MPI_Get_processor_name, (char *name, int *resultlen));
LAMA_MPI_FUNCTION(double, MPI_Wtime, (void));
LAMA_MPI_FUNCTION(double, MPI_Wtick, (void));
LAMA_MPI_FUNCTION(int, MPI_Pcontrol, (int level, ...));
LAMA_MPI_FUNCTION(int, MPI_Alloc_mem, (MPI_Aint size, MPI_Info info, void *baseptr));
LAMA_MPI_FUNCTION(int, MPI_Free_mem, (void *base));

/* Errors */
LAMA_MPI_FUNCTION(int, MPI_Error_class, (int errorcode, int *errorclass));
LAMA_MPI_FUNCTION(int, MPI_Error_string, (int errorcode, char *string, int *resultlen));
LAMA_MPI_FUNCTION(int, MPI_Add_error_class, (int *errorclass));
LAMA_MPI_FUNCTION(int, MPI_Add_error_code, (int errorclass, int *errorcode));
LAMA_MPI_FUNCTION(int, MPI_Add_error_string, (int errorcode, const char *string));
LAMA_MPI_FUNCTION(int, MPI_Comm_create_errhandler,
                  (MPI_Comm_errhandler_function * function, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Win_create_errhandler,
                  (MPI_Win_errhandler_function * function, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler));
LAMA_MPI_FUNCTION(int, MPI_Win_set_errhandler, (MPI_Win win, MPI_Errhandler errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Win_get_errhandler, (MPI_Win win, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_call_errhandler, (MPI_Comm comm, int errorcode));
LAMA_MPI_FUNCTION(int, MPI_Win_call_errhandler, (MPI_Win win, int errorcode));
LAMA_MPI_FUNCTION(int, MPI_Errhandler_free, (MPI_Errhandler * errhandler));

/* Info objects */
LAMA_MPI_FUNCTION(int, MPI_Info_create, (MPI_Info * info));
LAMA_MPI_FUNCTION(int, MPI_Info_dup, (MPI_Info info, MPI_Info *newinfo));
LAMA_MPI_FUNCTION(int, MPI_Info_free, (MPI_Info * info));
LAMA_MPI_FUNCTION(int, MPI_Info_set, (MPI_Info info, const char *key, const char *value));
LAMA_MPI_FUNCTION(int, MPI_Info_delete, (MPI_Info info, const char *key));
LAMA_MPI_FUNCTION(int, MPI_Info_get,
                  (MPI_Info info, const char *key, int valuelen, char *value, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Info_get_valuelen,
                  (MPI_Info info, const char *key, int *valuelen, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Info_get_nkeys, (MPI_Info info, int *nkeys));
LAMA_MPI_FUNCTION(int, MPI_Info_get_nthkey, (MPI_Info info, int n, char *key));

/* Attributes */
LAMA_MPI_FUNCTION(int, MPI_Comm_create_keyval,
                  (MPI_Comm_copy_attr_function * copy_fn, MPI_Comm_delete_attr_function *delete_fn,
                   int *keyval, void *extra_state));
LAMA_MPI_FUNCTION(int, MPI_Comm_free_keyval, (int *keyval));
LAMA_MPI_FUNCTION(int, MPI_Comm_set_attr, (MPI_Comm comm, int keyval, void *attribute_val));
LAMA_MPI_FUNCTION(int, MPI_Comm_get_attr,
                  (MPI_Comm comm, int keyval, void *attribute_val, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Comm_delete_attr, (MPI_Comm comm, int keyval));
LAMA_MPI_FUNCTION(int, MPI_Type_create_keyval,
                  (MPI_Type_copy_attr_function * copy_fn, MPI_Type_delete_attr_function *delete_fn,
                   int *keyval, void *extra_state));
LAMA_MPI_FUNCTION(int, MPI_Type_free_keyval, (int *keyval));
LAMA_MPI_FUNCTION(int, MPI_Type_set_attr, (MPI_Datatype datatype, int keyval, void *attribute_val));
LAMA_MPI_FUNCTION(int, MPI_Type_get_attr,
                  (MPI_Datatype datatype, int keyval, void *attribute_val, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Type_delete_attr, (MPI_Datatype datatype, int keyval));
LAMA_MPI_FUNCTION(int, MPI_Win_create_keyval,
                  (MPI_Win_copy_attr_function * copy_fn, MPI_Win_delete_attr_function *delete_fn,
                   int *keyval, void *extra_state));
LAMA_MPI_FUNCTION(int, MPI_Win_free_keyval, (int *keyval));
LAMA_MPI_FUNCTION(int, MPI_Win_set_attr, (MPI_Win win, int keyval, void *attribute_val));
LAMA_MPI_FUNCTION(int, MPI_Win_get_attr, (MPI_Win win, int keyval, void *attribute_val, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Win_delete_attr, (MPI_Win win, int keyval));

/* Deprecated and removed names */
LAMA_MPI_FUNCTION(int, MPI_Keyval_create,
                  (MPI_Copy_function * copy_fn, MPI_Delete_function *delete_fn, int *keyval,
                   void *extra_state));
LAMA_MPI_FUNCTION(int, MPI_Keyval_free, (int *keyval));
LAMA_MPI_FUNCTION(int, MPI_Attr_put, (MPI_Comm comm, int keyval, void *attribute_val));
LAMA_MPI_FUNCTION(int, MPI_Attr_get, (MPI_Comm comm, int keyval, void *attribute_val, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Attr_delete, (MPI_Comm comm, int keyval));
LAMA_MPI_FUNCTION(int, MPI_Errhandler_create,
                  (MPI_Comm_errhandler_function * function, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Errhandler_set, (MPI_Comm comm, MPI_Errhandler errhandler));
LAMA_MPI_FUNCTION(int, MPI_Errhandler_get, (MPI_Comm comm, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Address, (void *location, MPI_Aint *address));
LAMA_MPI_FUNCTION(int, MPI_Type_hvector,
                  (int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_hindexed,
                  (int count, int blocklengths[], MPI_Aint displacements[], MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_struct,
                  (int count, int blocklengths[], MPI_Aint displacements[], MPI_Datatype types[],
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_extent, (MPI_Datatype datatype, MPI_Aint *extent));
LAMA_MPI_FUNCTION(int, MPI_Type_lb, (MPI_Datatype datatype, MPI_Aint *displacement));
LAMA_MPI_FUNCTION(int, MPI_Type_ub, (MPI_Datatype datatype, MPI_Aint *displacement));

/* MPICH's questions whether buffers may be a GPU's. The answer is 0. */
LAMA_MPI_FUNCTION(int, MPIX_GPU_query_support, (int gpu_type, int *is_supported));
LAMA_MPI_FUNCTION(int, MPIX_Query_cuda_support, (void));
LAMA_MPI_FUNCTION(int, MPIX_Query_hip_support, (void));
LAMA_MPI_FUNCTION(int, MPIX_Query_ze_support, (void));
