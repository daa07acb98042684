package io.headrace.broker.wire;

import static java.util.Objects.requireNonNull;

import io.headrace.broker.fetch.Readers;
import io.headrace.broker.fetch.TimeSeek;
import io.headrace.core.consumer.Consumers;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.access.Token;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the offset of a partition's start, of its end, or of a time. */
final class SeekCalls {
    private static final Logger LOG = LoggerFactory.getLogger(SeekCalls.class);
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;

    private final Consumers consumers;
    private final Readers readers;

    SeekCalls(Consumers consumers, Readers readers) {
        this.consumers = consumers;
        this.readers = readers;
    }

    CompletableFuture<ListOffsetsResponseData> list(ListOffsetsRequestData request, Caller caller) {
        boolean hasTimes = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .anyMatch(each -> each.timestamp() >= 0);
        return CompletableFuture.supplyAsync(
                () -> new ListOffsetsResponseData()
                        .setTopics(request.topics().stream()
                                .map(topic -> list(topic, caller))
                                .toList()),
                hasTimes ? readers.slowThread() : Runnable::run);
    }

    private ListOffsetsTopicResponse list(ListOffsetsTopic topic, Caller caller) {
        Map<Integer, ListOffsetsPartitionResponse> results = new LinkedHashMap<>();
        Map<Integer, Long> times = new HashMap<>();
        for (ListOffsetsPartition each : topic.partitions()) {
            ApiException refusal = each.timestamp() < EARLIEST
                    ? new UnsupportedVersionException("")
                    : caller.refusal(Token.Right.READ, topic.name(), each.partitionIndex(), consumers.partitions);
            ListOffsetsPartitionResponse result = new ListOffsetsPartitionResponse()
                    .setPartitionIndex(each.partitionIndex())
                    .setErrorCode(Codes.of(refusal));
            results.put(each.partitionIndex(), result);
            if (refusal == null && each.timestamp() >= 0) {
                times.put(each.partitionIndex(), each.timestamp());
            } else if (refusal == null) {
                result.setOffset(
                        each.timestamp() == LATEST
                                ? consumers.ranges.end(topic.name())
                                : consumers.ranges.start(topic.name()));
            }
        }
        try {
            if (!times.isEmpty()) {
                TimeSeek.find(readers, topic.name(), times)
                        .forEach((partition, found) -> requireNonNull(results.get(partition))
                                .setOffset(found.offset())
                                .setTimestamp(found.timestamp()));
            }
        } catch (IOException | HeadraceException e) {
            LOG.warn("A consumer cannot seek by time in stream '{}': {}", topic.name(), e.getMessage());
            times.keySet()
                    .forEach(partition ->
                            requireNonNull(results.get(partition)).setErrorCode(Errors.KAFKA_STORAGE_ERROR.code()));
        }
        return new ListOffsetsTopicResponse().setName(topic.name()).setPartitions(List.copyOf(results.values()));
    }
}
