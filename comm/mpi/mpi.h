/* LAMA's MPI library. Its constants and structs have the values and layouts of MPICH's, so a
 * program that was built for either runs on both, if it uses only the functions that are declared
 * here. */
#ifndef MPI_INCLUDED
#define MPI_INCLUDED

#ifdef __cplusplus
extern "C" {
#endif

#define LAMA_MPI 1
#define MPI_VERSION 3
#define MPI_SUBVERSION 1

typedef int MPI_Comm;
typedef int MPI_Datatype;
typedef int MPI_Errhandler;
typedef int MPI_Info;
typedef int MPI_Message;
typedef int MPI_Request;

typedef long MPI_Aint;
typedef long MPI_Count;
typedef long MPI_Offset;
typedef int MPI_Fint;

typedef struct MPI_Status {
    int count_lo;               /* the size in bytes: its lower 32 bits */
    int count_hi_and_cancelled; /* the rest of it, above a bit for a cancelled request */
    int MPI_SOURCE;
    int MPI_TAG;
    int MPI_ERROR;
} MPI_Status;

typedef void MPI_Comm_errhandler_function(MPI_Comm *comm, int *errorcode, ...);

/* Handles */
#define MPI_COMM_NULL ((MPI_Comm)0x04000000)
#define MPI_COMM_WORLD ((MPI_Comm)0x44000000)
#define MPI_COMM_SELF ((MPI_Comm)0x44000001)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)0x14000000)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)0x54000000)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)0x54000001)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)0x54000003)
#define MPI_INFO_NULL ((MPI_Info)0x1c000000)
#define MPI_MESSAGE_NULL ((MPI_Message)0x2c000000)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)0x6c000000)
#define MPI_REQUEST_NULL ((MPI_Request)0x2c000000)

/* Datatypes. Bits 8 to 15 of a basic type's handle are its size. */
#define MPI_DATATYPE_NULL ((MPI_Datatype)0x0c000000)
#define MPI_CHAR ((MPI_Datatype)0x4c000101)
#define MPI_SIGNED_CHAR ((MPI_Datatype)0x4c000118)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)0x4c000102)
#define MPI_BYTE ((MPI_Datatype)0x4c00010d)
#define MPI_WCHAR ((MPI_Datatype)0x4c00040e)
#define MPI_SHORT ((MPI_Datatype)0x4c000203)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)0x4c000204)
#define MPI_INT ((MPI_Datatype)0x4c000405)
#define MPI_UNSIGNED ((MPI_Datatype)0x4c000406)
#define MPI_LONG ((MPI_Datatype)0x4c000807)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)0x4c000808)
#define MPI_LONG_LONG_INT ((MPI_Datatype)0x4c000809)
#define MPI_LONG_LONG ((MPI_Datatype)0x4c000809)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)0x4c000819)
#define MPI_FLOAT ((MPI_Datatype)0x4c00040a)
#define MPI_DOUBLE ((MPI_Datatype)0x4c00080b)
#define MPI_LONG_DOUBLE ((MPI_Datatype)0x4c00100c)
#define MPI_PACKED ((MPI_Datatype)0x4c00010f)
#define MPI_LB ((MPI_Datatype)0x4c000010)
#define MPI_UB ((MPI_Datatype)0x4c000011)
#define MPI_INT8_T ((MPI_Datatype)0x4c000137)
#define MPI_INT16_T ((MPI_Datatype)0x4c000238)
#define MPI_INT32_T ((MPI_Datatype)0x4c000439)
#define MPI_INT64_T ((MPI_Datatype)0x4c00083a)
#define MPI_UINT8_T ((MPI_Datatype)0x4c00013b)
#define MPI_UINT16_T ((MPI_Datatype)0x4c00023c)
#define MPI_UINT32_T ((MPI_Datatype)0x4c00043d)
#define MPI_UINT64_T ((MPI_Datatype)0x4c00083e)
#define MPI_C_BOOL ((MPI_Datatype)0x4c00013f)
#define MPI_C_COMPLEX ((MPI_Datatype)0x4c000840)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)0x4c000840)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)0x4c001041)
#define MPI_C_LONG_DOUBLE_COMPLEX ((MPI_Datatype)0x4c002042)
#define MPI_AINT ((MPI_Datatype)0x4c000843)
#define MPI_OFFSET ((MPI_Datatype)0x4c000844)
#define MPI_COUNT ((MPI_Datatype)0x4c000845)
#define MPI_CXX_BOOL ((MPI_Datatype)0x4c000133)
#define MPI_CXX_FLOAT_COMPLEX ((MPI_Datatype)0x4c000834)
#define MPI_CXX_DOUBLE_COMPLEX ((MPI_Datatype)0x4c001035)
#define MPI_CXX_LONG_DOUBLE_COMPLEX ((MPI_Datatype)0x4c002036)
#define MPI_CHARACTER ((MPI_Datatype)0x4c00011a)
#define MPI_INTEGER ((MPI_Datatype)0x4c00041b)
#define MPI_REAL ((MPI_Datatype)0x4c00041c)
#define MPI_LOGICAL ((MPI_Datatype)0x4c00041d)
#define MPI_COMPLEX ((MPI_Datatype)0x4c00081e)
#define MPI_DOUBLE_PRECISION ((MPI_Datatype)0x4c00081f)
#define MPI_DOUBLE_COMPLEX ((MPI_Datatype)0x4c001022)
#define MPI_REAL4 ((MPI_Datatype)0x4c000427)
#define MPI_REAL8 ((MPI_Datatype)0x4c000829)
#define MPI_REAL16 ((MPI_Datatype)0x4c00102b)
#define MPI_COMPLEX8 ((MPI_Datatype)0x4c000828)
#define MPI_COMPLEX16 ((MPI_Datatype)0x4c00102a)
#define MPI_COMPLEX32 ((MPI_Datatype)0x4c00202c)
#define MPI_INTEGER1 ((MPI_Datatype)0x4c00012d)
#define MPI_INTEGER2 ((MPI_Datatype)0x4c00022f)
#define MPI_INTEGER4 ((MPI_Datatype)0x4c000430)
#define MPI_INTEGER8 ((MPI_Datatype)0x4c000831)
#define MPI_2INT ((MPI_Datatype)0x4c000816)
#define MPI_2INTEGER ((MPI_Datatype)0x4c000820)
#define MPI_2REAL ((MPI_Datatype)0x4c000821)
#define MPI_2DOUBLE_PRECISION ((MPI_Datatype)0x4c001023)
#define MPI_FLOAT_INT ((MPI_Datatype)0x8c000000)
#define MPI_DOUBLE_INT ((MPI_Datatype)0x8c000001)
#define MPI_LONG_INT ((MPI_Datatype)0x8c000002)
#define MPI_SHORT_INT ((MPI_Datatype)0x8c000003)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype)0x8c000004)

#define MPI_COMBINER_NAMED 1
#define MPI_COMBINER_DUP 2
#define MPI_COMBINER_CONTIGUOUS 3
#define MPI_COMBINER_VECTOR 4
#define MPI_COMBINER_HVECTOR_INTEGER 5
#define MPI_COMBINER_HVECTOR 6
#define MPI_COMBINER_INDEXED 7
#define MPI_COMBINER_HINDEXED_INTEGER 8
#define MPI_COMBINER_HINDEXED 9
#define MPI_COMBINER_INDEXED_BLOCK 10
#define MPI_COMBINER_STRUCT_INTEGER 11
#define MPI_COMBINER_STRUCT 12
#define MPI_COMBINER_SUBARRAY 13
#define MPI_COMBINER_DARRAY 14
#define MPI_COMBINER_F90_REAL 15
#define MPI_COMBINER_F90_COMPLEX 16
#define MPI_COMBINER_F90_INTEGER 17
#define MPI_COMBINER_RESIZED 18
#define MPI_COMBINER_HINDEXED_BLOCK 19

#define MPI_ORDER_C 56
#define MPI_ORDER_FORTRAN 57
#define MPI_DISTRIBUTE_BLOCK 121
#define MPI_DISTRIBUTE_CYCLIC 122
#define MPI_DISTRIBUTE_NONE 123
#define MPI_DISTRIBUTE_DFLT_DARG (-49767)

/* Special values */
#define MPI_PROC_NULL (-1)
#define MPI_ANY_SOURCE (-2)
#define MPI_ANY_TAG (-1)
#define MPI_UNDEFINED (-32766)
#define MPI_BOTTOM ((void *)0)
#define MPI_STATUS_IGNORE ((MPI_Status *)1)
#define MPI_STATUSES_IGNORE ((MPI_Status *)1)
#define MPI_BSEND_OVERHEAD 96
#define MPI_MAX_PROCESSOR_NAME 128
#define MPI_MAX_LIBRARY_VERSION_STRING 8192
#define MPI_MAX_ERROR_STRING 512

#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1
#define MPI_THREAD_SERIALIZED 2
#define MPI_THREAD_MULTIPLE 3

/* Error classes */
#define MPI_SUCCESS 0
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COUNT 2
#define MPI_ERR_TYPE 3
#define MPI_ERR_TAG 4
#define MPI_ERR_COMM 5
#define MPI_ERR_RANK 6
#define MPI_ERR_ROOT 7
#define MPI_ERR_GROUP 8
#define MPI_ERR_OP 9
#define MPI_ERR_TOPOLOGY 10
#define MPI_ERR_DIMS 11
#define MPI_ERR_ARG 12
#define MPI_ERR_UNKNOWN 13
#define MPI_ERR_TRUNCATE 14
#define MPI_ERR_OTHER 15
#define MPI_ERR_INTERN 16
#define MPI_ERR_IN_STATUS 17
#define MPI_ERR_PENDING 18
#define MPI_ERR_REQUEST 19
#define MPI_ERR_ACCESS 20
#define MPI_ERR_AMODE 21
#define MPI_ERR_BAD_FILE 22
#define MPI_ERR_CONVERSION 23
#define MPI_ERR_DUP_DATAREP 24
#define MPI_ERR_FILE_EXISTS 25
#define MPI_ERR_FILE_IN_USE 26
#define MPI_ERR_FILE 27
#define MPI_ERR_INFO 28
#define MPI_ERR_INFO_KEY 29
#define MPI_ERR_INFO_VALUE 30
#define MPI_ERR_INFO_NOKEY 31
#define MPI_ERR_IO 32
#define MPI_ERR_NAME 33
#define MPI_ERR_NO_MEM 34
#define MPI_ERR_NOT_SAME 35
#define MPI_ERR_NO_SPACE 36
#define MPI_ERR_NO_SUCH_FILE 37
#define MPI_ERR_PORT 38
#define MPI_ERR_QUOTA 39
#define MPI_ERR_READ_ONLY 40
#define MPI_ERR_SERVICE 41
#define MPI_ERR_SPAWN 42
#define MPI_ERR_UNSUPPORTED_DATAREP 43
#define MPI_ERR_UNSUPPORTED_OPERATION 44
#define MPI_ERR_WIN 45
#define MPI_ERR_BASE 46
#define MPI_ERR_LOCKTYPE 47
#define MPI_ERR_KEYVAL 48
#define MPI_ERR_RMA_CONFLICT 49
#define MPI_ERR_RMA_SYNC 50
#define MPI_ERR_SIZE 51
#define MPI_ERR_DISP 52
#define MPI_ERR_ASSERT 53
#define MPI_ERR_RMA_RANGE 55
#define MPI_ERR_RMA_ATTACH 56
#define MPI_ERR_RMA_SHARED 57
#define MPI_ERR_RMA_FLAVOR 58
#define MPI_ERR_LASTCODE 0x3fffffff

/* Every function has a second name, with a P before it, for profiling tools. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a declaration */
#define LAMA_MPI_FUNCTION(type, name, parameters)                                                  \
    type name parameters;                                                                          \
    type P##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

/* Starting and ending */
LAMA_MPI_FUNCTION(int, MPI_Init, (int *argc, char ***argv));
LAMA_MPI_FUNCTION(int, MPI_Init_thread, (int *argc, char ***argv, int required, int *provided));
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

/* Communicators and collectives */
LAMA_MPI_FUNCTION(int, MPI_Comm_rank, (MPI_Comm comm, int *rank));
LAMA_MPI_FUNCTION(int, MPI_Comm_size, (MPI_Comm comm, int *size));
LAMA_MPI_FUNCTION(int, MPI_Barrier, (MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request));

/* Sending */
LAMA_MPI_FUNCTION(int, MPI_Send,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Ssend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Bsend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Rsend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Isend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Issend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Ibsend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Irsend,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Send_init,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Ssend_init,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Bsend_init,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Rsend_init,
                  (const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Buffer_attach, (void *buffer, int size));
LAMA_MPI_FUNCTION(int, MPI_Buffer_detach, (void *buffer_addr, int *size));

/* Receiving */
LAMA_MPI_FUNCTION(int, MPI_Recv,
                  (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                   MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Irecv,
                  (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                   MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Recv_init,
                  (void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                   MPI_Request *request));
LAMA_MPI_FUNCTION(int, MPI_Sendrecv,
                  (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                   void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                   MPI_Comm comm, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Sendrecv_replace,
                  (void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source,
                   int recvtag, MPI_Comm comm, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Iprobe,
                  (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Mprobe,
                  (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Improbe,
                  (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                   MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Mrecv,
                  (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
                   MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Imrecv,
                  (void *buf, int count, MPI_Datatype datatype, MPI_Message *message,
                   MPI_Request *request));

/* Requests and statuses */
LAMA_MPI_FUNCTION(int, MPI_Start, (MPI_Request * request));
LAMA_MPI_FUNCTION(int, MPI_Startall, (int count, MPI_Request requests[]));
LAMA_MPI_FUNCTION(int, MPI_Wait, (MPI_Request * request, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Test, (MPI_Request * request, int *flag, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Waitany,
                  (int count, MPI_Request requests[], int *indx, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Testany,
                  (int count, MPI_Request requests[], int *indx, int *flag, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Waitall, (int count, MPI_Request requests[], MPI_Status *statuses));
LAMA_MPI_FUNCTION(int, MPI_Testall,
                  (int count, MPI_Request requests[], int *flag, MPI_Status *statuses));
LAMA_MPI_FUNCTION(int, MPI_Waitsome,
                  (int incount, MPI_Request requests[], int *outcount, int indices[],
                   MPI_Status *statuses));
LAMA_MPI_FUNCTION(int, MPI_Testsome,
                  (int incount, MPI_Request requests[], int *outcount, int indices[],
                   MPI_Status *statuses));
LAMA_MPI_FUNCTION(int, MPI_Request_get_status,
                  (MPI_Request request, int *flag, MPI_Status *status));
LAMA_MPI_FUNCTION(int, MPI_Request_free, (MPI_Request * request));
LAMA_MPI_FUNCTION(int, MPI_Cancel, (MPI_Request * request));
LAMA_MPI_FUNCTION(int, MPI_Test_cancelled, (const MPI_Status *status, int *flag));
LAMA_MPI_FUNCTION(int, MPI_Get_count,
                  (const MPI_Status *status, MPI_Datatype datatype, int *count));
LAMA_MPI_FUNCTION(int, MPI_Get_elements,
                  (const MPI_Status *status, MPI_Datatype datatype, int *count));
LAMA_MPI_FUNCTION(int, MPI_Get_elements_x,
                  (const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count));

/* Datatypes */
LAMA_MPI_FUNCTION(int, MPI_Type_contiguous,
                  (int count, MPI_Datatype oldtype, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_vector,
                  (int count, int blocklength, int stride, MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_hvector,
                  (int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_indexed,
                  (int count, const int blocklengths[], const int displacements[],
                   MPI_Datatype oldtype, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_hindexed,
                  (int count, const int blocklengths[], const MPI_Aint displacements[],
                   MPI_Datatype oldtype, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_indexed_block,
                  (int count, int blocklength, const int displacements[], MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_hindexed_block,
                  (int count, int blocklength, const MPI_Aint displacements[], MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_struct,
                  (int count, const int blocklengths[], const MPI_Aint displacements[],
                   const MPI_Datatype types[], MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_subarray,
                  (int ndims, const int sizes[], const int subsizes[], const int starts[],
                   int order, MPI_Datatype oldtype, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_darray,
                  (int size, int rank, int ndims, const int gsizes[], const int distribs[],
                   const int dargs[], const int psizes[], int order, MPI_Datatype oldtype,
                   MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_create_resized,
                  (MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_dup, (MPI_Datatype oldtype, MPI_Datatype *newtype));
LAMA_MPI_FUNCTION(int, MPI_Type_commit, (MPI_Datatype * datatype));
LAMA_MPI_FUNCTION(int, MPI_Type_free, (MPI_Datatype * datatype));
LAMA_MPI_FUNCTION(int, MPI_Type_size, (MPI_Datatype datatype, int *size));
LAMA_MPI_FUNCTION(int, MPI_Type_size_x, (MPI_Datatype datatype, MPI_Count *size));
LAMA_MPI_FUNCTION(int, MPI_Type_get_extent,
                  (MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent));
LAMA_MPI_FUNCTION(int, MPI_Type_get_extent_x,
                  (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent));
LAMA_MPI_FUNCTION(int, MPI_Type_get_true_extent,
                  (MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent));
LAMA_MPI_FUNCTION(int, MPI_Type_get_true_extent_x,
                  (MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent));
LAMA_MPI_FUNCTION(int, MPI_Type_get_envelope,
                  (MPI_Datatype datatype, int *num_integers, int *num_addresses, int *num_datatypes,
                   int *combiner));
LAMA_MPI_FUNCTION(int, MPI_Type_get_contents,
                  (MPI_Datatype datatype, int max_integers, int max_addresses, int max_datatypes,
                   int integers[], MPI_Aint addresses[], MPI_Datatype datatypes[]));
LAMA_MPI_FUNCTION(int, MPI_Get_address, (const void *location, MPI_Aint *address));
LAMA_MPI_FUNCTION(MPI_Aint, MPI_Aint_add, (MPI_Aint base, MPI_Aint disp));
LAMA_MPI_FUNCTION(MPI_Aint, MPI_Aint_diff, (MPI_Aint addr1, MPI_Aint addr2));
LAMA_MPI_FUNCTION(int, MPI_Pack,
                  (const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize,
                   int *position, MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Unpack,
                  (const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                   MPI_Datatype datatype, MPI_Comm comm));
LAMA_MPI_FUNCTION(int, MPI_Pack_size,
                  (int incount, MPI_Datatype datatype, MPI_Comm comm, int *size));

/* Errors */
LAMA_MPI_FUNCTION(int, MPI_Error_class, (int errorcode, int *errorclass));
LAMA_MPI_FUNCTION(int, MPI_Error_string, (int errorcode, char *string, int *resultlen));
LAMA_MPI_FUNCTION(int, MPI_Add_error_class, (int *errorclass));
LAMA_MPI_FUNCTION(int, MPI_Add_error_code, (int errorclass, int *errorcode));
LAMA_MPI_FUNCTION(int, MPI_Add_error_string, (int errorcode, const char *string));
LAMA_MPI_FUNCTION(int, MPI_Comm_create_errhandler,
                  (MPI_Comm_errhandler_function * function, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *errhandler));
LAMA_MPI_FUNCTION(int, MPI_Comm_call_errhandler, (MPI_Comm comm, int errorcode));
LAMA_MPI_FUNCTION(int, MPI_Errhandler_free, (MPI_Errhandler * errhandler));

#undef LAMA_MPI_FUNCTION

#ifdef __cplusplus
}
#endif

#endif
