/**
 * The HTTP source: each request is stored whole or not at all, and answered in order once it is durable. A gRPC
 * call is checked and read as such a request is.
 */
@NullMarked
package io.headrace.ingest.http;

import org.jspecify.annotations.NullMarked;
