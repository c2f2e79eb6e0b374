// cuBLAS's matrix products, all of which are one GEMM with its arguments spelt another way.
#include "libraries/blas.h"

namespace tfmatrix::cuda {
namespace {

constexpr auto Strided = Matrix::ColumnMajor;

Matrix Listed(CUdeviceptr pointers, cudaDataType type, int leading) {
  Matrix matrix = Strided(pointers, type, leading, 0);
  matrix.listed = true;
  return matrix;
}

cudaDataType ScaleType(cudaDataType result, int compute = 0) {
  // CUDA 10 gave the compute type as a data type, and callers still may.
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC ||
      compute == CUDA_R_16F) {
    return CUDA_R_16F;
  }
  return result == CUDA_R_16F || result == CUDA_R_16BF ? CUDA_R_32F : result;
}

cublasStatus_t Product(const char* name, Blas* handle, Gemm gemm, const void* alpha,
                       const void* beta, int compute = 0) {
  gemm.d = gemm.c;
  const bool on_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
  return SubmitGemm(name, gemm, {alpha, beta, ScaleType(gemm.c.type, compute), on_host},
                    handle->stream);
}

Gemm VectorProduct(int operation, int rows, int columns, const Matrix& a, CUdeviceptr x, int x_step,
                   CUdeviceptr y, int y_step) {
  const bool plain = operation == CUBLAS_OP_N;
  return {
      plain ? rows : columns, 1, plain ? columns : rows, 1, a.After(operation), {x, a.type, x_step},
      {y, a.type, y_step}};
}

}  // namespace

// TensorFlow picks gemv when the result has one column.
#define PRODUCTS_OF(letter, type)                                                                  \
  TFMATRIX_EXPORT cublasStatus_t cublas##letter##gemm_v2(                                          \
      Blas* handle, int op_a, int op_b, int m, int n, int k, const void* alpha, CUdeviceptr a,     \
      int lda, CUdeviceptr b, int ldb, const void* beta, CUdeviceptr c, int ldc) {                 \
    return Product("cublas" #letter "gemm", handle,                                                \
                   {m, n, k, 1, Strided(a, type, lda, 0).After(op_a),                              \
                    Strided(b, type, ldb, 0).After(op_b), Strided(c, type, ldc, 0)},               \
                   alpha, beta);                                                                   \
  }                                                                                                \
  TFMATRIX_EXPORT cublasStatus_t cublas##letter##gemmBatched(                                      \
      Blas* handle, int op_a, int op_b, int m, int n, int k, const void* alpha, CUdeviceptr a,     \
      int lda, CUdeviceptr b, int ldb, const void* beta, CUdeviceptr c, int ldc, int batches) {    \
    return Product(__func__, handle,                                                               \
                   {m, n, k, batches, Listed(a, type, lda).After(op_a),                            \
                    Listed(b, type, ldb).After(op_b), Listed(c, type, ldc)},                       \
                   alpha, beta);                                                                   \
  }                                                                                                \
  TFMATRIX_EXPORT cublasStatus_t cublas##letter##gemmStridedBatched(                               \
      Blas* handle, int op_a, int op_b, int m, int n, int k, const void* alpha, CUdeviceptr a,     \
      int lda, int64_t step_a, CUdeviceptr b, int ldb, int64_t step_b, const void* beta,           \
      CUdeviceptr c, int ldc, int64_t step_c, int batches) {                                       \
    return Product(__func__, handle,                                                               \
                   {m, n, k, batches, Strided(a, type, lda, step_a).After(op_a),                   \
                    Strided(b, type, ldb, step_b).After(op_b), Strided(c, type, ldc, step_c)},     \
                   alpha, beta);                                                                   \
  }                                                                                                \
  TFMATRIX_EXPORT cublasStatus_t cublas##letter##gemv_v2(                                          \
      Blas* handle, int operation, int m, int n, const void* alpha, CUdeviceptr a, int lda,        \
      CUdeviceptr x, int x_step, const void* beta, CUdeviceptr y, int y_step) {                    \
    return Product("cublas" #letter "gemv", handle,                                                \
                   VectorProduct(operation, m, n, Strided(a, type, lda, 0), x, x_step, y, y_step), \
                   alpha, beta);                                                                   \
  }

PRODUCTS_OF(S, CUDA_R_32F)
PRODUCTS_OF(D, CUDA_R_64F)
PRODUCTS_OF(C, CUDA_C_32F)
PRODUCTS_OF(Z, CUDA_C_64F)

TFMATRIX_EXPORT cublasStatus_t cublasSgemmEx(Blas* handle, int op_a, int op_b, int m, int n, int k,
                                             const void* alpha, CUdeviceptr a, cudaDataType type_a,
                                             int lda, CUdeviceptr b, cudaDataType type_b, int ldb,
                                             const void* beta, CUdeviceptr c, cudaDataType type_c,
                                             int ldc) {
  const Gemm gemm = {m,
                     n,
                     k,
                     1,
                     Strided(a, type_a, lda, 0).After(op_a),
                     Strided(b, type_b, ldb, 0).After(op_b),
                     Strided(c, type_c, ldc, 0)};
  return Product(__func__, handle, gemm, alpha, beta);
}

TFMATRIX_EXPORT cublasStatus_t cublasGemmEx(Blas* handle, int op_a, int op_b, int m, int n, int k,
                                            const void* alpha, CUdeviceptr a, cudaDataType type_a,
                                            int lda, CUdeviceptr b, cudaDataType type_b, int ldb,
                                            const void* beta, CUdeviceptr c, cudaDataType type_c,
                                            int ldc, int compute, int /*algorithm*/) {
  const Gemm gemm = {m,
                     n,
                     k,
                     1,
                     Strided(a, type_a, lda, 0).After(op_a),
                     Strided(b, type_b, ldb, 0).After(op_b),
                     Strided(c, type_c, ldc, 0)};
  return Product(__func__, handle, gemm, alpha, beta, compute);
}

TFMATRIX_EXPORT cublasStatus_t cublasGemmBatchedEx(Blas* handle, int op_a, int op_b, int m, int n,
                                                   int k, const void* alpha, CUdeviceptr a,
                                                   cudaDataType type_a, int lda, CUdeviceptr b,
                                                   cudaDataType type_b, int ldb, const void* beta,
                                                   CUdeviceptr c, cudaDataType type_c, int ldc,
                                                   int batches, int compute, int /*algorithm*/) {
  const Gemm gemm = {m,
                     n,
                     k,
                     batches,
                     Listed(a, type_a, lda).After(op_a),
                     Listed(b, type_b, ldb).After(op_b),
                     Listed(c, type_c, ldc)};
  return Product(__func__, handle, gemm, alpha, beta, compute);
}

TFMATRIX_EXPORT cublasStatus_t cublasGemmStridedBatchedEx(
    Blas* handle, int op_a, int op_b, int m, int n, int k, const void* alpha, CUdeviceptr a,
    cudaDataType type_a, int lda, int64_t step_a, CUdeviceptr b, cudaDataType type_b, int ldb,
    int64_t step_b, const void* beta, CUdeviceptr c, cudaDataType type_c, int ldc, int64_t step_c,
    int batches, int compute, int /*algorithm*/) {
  const Gemm gemm = {m,
                     n,
                     k,
                     batches,
                     Strided(a, type_a, lda, step_a).After(op_a),
                     Strided(b, type_b, ldb, step_b).After(op_b),
                     Strided(c, type_c, ldc, step_c)};
  return Product(__func__, handle, gemm, alpha, beta, compute);
}

}  // namespace tfmatrix::cuda
