/**
 * Runs Headrace, Redis and Kafka by turns under the bench module's load generator, runs Headrace and PostgreSQL's own tools by
 * turns on a database to replicate, and reports the figures.
 */
@NullMarked
package io.headrace.compare;

import org.jspecify.annotations.NullMarked;
