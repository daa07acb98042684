/** Reads Kafka's requests and answers them. It is the only package that uses kafka-clients' internal classes, which move between releases. */
@NullMarked
package io.headrace.broker.wire;

import org.jspecify.annotations.NullMarked;
