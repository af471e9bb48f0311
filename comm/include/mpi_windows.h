/* Part of mpi.h. */

/* Windows */
LAMA_MPI_FUNCTION(int, MPI_Win_create,
                  (void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win));
LAMA_MPI_FUNCTION(int, MPI_Win_allocate,
                  (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                   MPI_Win *win));
LAMA_MPI_FUNCTION(int, MPI_Win_allocate_shared,
                  (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                   MPI_Win *win));
LAMA_MPI_FUNCTION(int, MPI_Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win));
LAMA_MPI_FUNCTION(int, MPI_Win_free, (MPI_Win * win));
LAMA_MPI_FUNCTION(int, MPI_Win_attach, (MPI_Win win, void *base, MPI_Aint size));
LAMA_MPI_FUNCTION(int, MPI_Win_detach, (MPI_Win win, const void *base));
LAMA_MPI_FUNCTION(int, MPI_Win_shared_query,
                  (MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr));
LAMA_MPI_FUNCTION(int, MPI_Win_get_group, (MPI_Win win, MPI_Group *group));
LAMA_MPI_FUNCTION(int, MPI_Win_set_name, (MPI_Win win, const char *win_name));
LAMA_MPI_FUNCTION(int, MPI_Win_get_name, (MPI_Win win, char *win_name, int *resultlen));
LAMA_MPI_FUNCTION(int, MPI_Win_set_info, (MPI_Win win, MPI_Info info));
LAMA_MPI_FUNCTION(int, MPI_Win_get_info, (MPI_Win win, MPI_Info *info_used));

/* One-sided operations */
LAMA_MPI_FUNCTION(int, MPI_Put,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Rput,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Get,
                  (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Rget,
                  (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Accumulate,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Raccumulate,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Get_accumulate,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   void *result_addr, int result_count, MPI_Datatype result_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Rget_accumulate,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   void *result_addr, int result_count, MPI_Datatype result_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Fetch_and_op,
                  (const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                   int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Compare_and_swap,
                  (const void *origin_addr, const void *compare_addr, void *result_addr,
                   MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win));

/* Their synchronisation */
LAMA_MPI_FUNCTION(int, MPI_Win_fence, (int assertion, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_post, (MPI_Group group, int assertion, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_start, (MPI_Group group, int assertion, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_complete, (MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_wait, (MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_test, (MPI_Win win, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Win_lock, (int lock_type, int rank, int assertion, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_unlock, (int rank, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_lock_all, (int assertion, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_unlock_all, (MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_flush, (int rank, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_flush_local, (int rank, MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_flush_all, (MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_flush_local_all, (MPI_Win win));
LAMA_MPI_FUNCTION(int, MPI_Win_sync, (MPI_Win win));
