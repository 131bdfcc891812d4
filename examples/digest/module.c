// The Python extension: digest.digest(count).
#include <Python.h>

#include "digest.h"

static PyObject* call_digest(PyObject* module, PyObject* number) {
  const uint64_t count = PyLong_AsUnsignedLongLong(number);
  return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLongLong(digest(count));
}

static PyMethodDef methods[] = {{"digest", call_digest, METH_O}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "digest", .m_methods = methods};

PyMODINIT_FUNC PyInit_digest(void) { return PyModule_Create(&definition); }
