/**
 * Runs test cases against a flow's stages and targets, and saves a stored record as a case. Nothing here opens a connection or
 * delivers a record.
 */
@NullMarked
package io.headrace.server.cases;

import org.jspecify.annotations.NullMarked;
