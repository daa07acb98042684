/**
 * The TCP source: one record per line, with acknowledgements and resume for senders that ask for them. The
 * syslog source is here too, since its messages are stored as such lines are, whether they come over TCP or UDP.
 */
@NullMarked
package io.headrace.ingest.tcp;

import org.jspecify.annotations.NullMarked;
