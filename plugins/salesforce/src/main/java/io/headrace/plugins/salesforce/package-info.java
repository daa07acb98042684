/**
 * The {@code salesforce-query} and {@code salesforce-cdc} sources.
 *
 * <p>Uses Java's HTTP client for the REST and Bulk APIs, and gRPC for the Pub/Sub API. CSV, Avro and the {@code salesforce}
 * envelope are reached through the kit. Every class is for the source's one thread.
 */
@NullMarked
package io.headrace.plugins.salesforce;

import org.jspecify.annotations.NullMarked;
