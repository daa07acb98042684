/** The {@code kafka-server} source, which lets Kafka clients write to streams and consume them. */
@NullMarked
package io.headrace.broker;

import org.jspecify.annotations.NullMarked;
