package io.headrace.plugins.iceberg.rows;

/**
 * When a change happened.
 *
 * @param position its place in the journal
 * @param micros its commit time, which only a history table needs
 */
public record Moment(long position, long micros) {}
