/**
 * Runs a flow from Kafka topics to Kafka topics on Kafka Streams, in any number of processes.
 *
 * <p>It replaces the engine's own flow runner, so it uses the engine's core and the Kafka plugin's message mapping.
 */
@NullMarked
package io.headrace.cluster;

import org.jspecify.annotations.NullMarked;
