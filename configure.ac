AC_INIT([voxkiosk], [1.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl Debian 12 has no GCC 16 of its own, so Clang 22 stands in where there is none.
AC_DEFUN([VOX_NEW_COMPILER], [[#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif]])
AS_IF([test -z "$CC" && test "$cross_compiling" = no], [
	for compiler in gcc gcc-16 clang-22; do
		AS_IF([echo 'VOX_NEW_COMPILER' | $compiler -E - >/dev/null 2>&1], [CC=$compiler; break])
	done])
AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([VOX_NEW_COMPILER])], [],
	[AC_MSG_ERROR([voxkiosk is C23, and needs GCC 16 or Clang 22])])
AM_PROG_AR
AC_PROG_RANLIB
AM_PATH_PYTHON([3.9])

PKG_CHECK_MODULES([DEPS], [libdrm gbm egl glesv2 liburing libdeflate liblz4 libxxhash jansson
	libzip spng cglm libseat libinput libudev libsystemd inih])
dnl Headers only: the library is opened when the first wasm mod loads.
PKG_CHECK_MODULES([JSC], [javascriptcoregtk-4.1])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([cmocka is missing: make check will fail])])
AC_PATH_PROG([SCDOC], [scdoc])
AS_IF([test -z "$SCDOC"], [AC_MSG_ERROR([scdoc is needed to build the man pages])])
AC_PATH_PROG([WASM_CC], [clang-22])
AM_CONDITIONAL([HAVE_WASM_CC], [test -n "$WASM_CC"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
