// Package e2e tests the built binary: its commands, several nodes, and what happens when parts fail.
//
// The tests of several nodes need the real servers that package testenv describes, and redis-server
// on the PATH. MARQUEE_TEST_FULL=1 runs them at full size, and MARQUEE_TEST_NOTICES names a JSON
// Lines file to use in place of made-up notices.
package e2e
