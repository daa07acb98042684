/**
 * Runs Debezium's embedded engine, and turns its events into change records. These classes are loaded once for each
 * connector, in the class loader that has the connector's jars.
 */
@NullMarked
package io.headrace.plugins.debezium.embedded;

import org.jspecify.annotations.NullMarked;
