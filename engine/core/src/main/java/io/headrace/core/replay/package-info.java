/**
 * Reads a range of the journal and prints it, for the command line and the admin API alike.
 */
@NullMarked
package io.headrace.core.replay;

import org.jspecify.annotations.NullMarked;
