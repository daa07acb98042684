package io.headrace.broker.wire;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.headrace.broker.group.Coordinator;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.consumer.GroupOffsets;
import io.headrace.core.consumer.GroupOffsets.CommittedOffset;
import io.headrace.ingest.access.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;

/** Stores and reads the offsets of groups. */
final class OffsetCalls {
    /** Kafka's default limit. */
    private static final int MAX_METADATA_LENGTH = 4096;

    private static final CommittedOffset NONE = new CommittedOffset(-1, "");

    private final Coordinator coordinator;
    private final Consumers consumers;

    OffsetCalls(Coordinator coordinator, Consumers consumers) {
        this.coordinator = coordinator;
        this.consumers = consumers;
    }

    CompletableFuture<OffsetCommitResponseData> commit(OffsetCommitRequestData request, Caller caller) {
        OffsetCommitResponseData answer = new OffsetCommitResponseData();
        Map<String, Map<Integer, CommittedOffset>> offsets = new HashMap<>();
        List<OffsetCommitResponsePartition> accepted = new ArrayList<>();
        for (OffsetCommitRequestTopic topic : request.topics()) {
            OffsetCommitResponseTopic results = new OffsetCommitResponseTopic().setName(topic.name());
            answer.topics().add(results);
            for (OffsetCommitRequestPartition each : topic.partitions()) {
                String metadata = requireNonNullElse(each.committedMetadata(), "");
                ApiException refusal = metadata.length() > MAX_METADATA_LENGTH
                        ? new OffsetMetadataTooLarge()
                        : caller.refusal(Token.Right.READ, topic.name(), each.partitionIndex(), consumers.partitions);
                OffsetCommitResponsePartition result = new OffsetCommitResponsePartition()
                        .setPartitionIndex(each.partitionIndex())
                        .setErrorCode(Codes.of(refusal));
                results.partitions().add(result);
                if (refusal == null) {
                    accepted.add(result);
                    offsets.computeIfAbsent(topic.name(), unused -> new HashMap<>())
                            .put(each.partitionIndex(), new CommittedOffset(each.committedOffset(), metadata));
                }
            }
        }
        return coordinator
                .run(request.groupId(), group -> {
                    caller.requireGroup(consumers.groups.get(request.groupId()));
                    group.requireMayCommit(
                            request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
                    consumers.groups.commit(request.groupId(), offsets);
                    return completedFuture(answer);
                })
                .exceptionally(failure -> {
                    short code = Codes.ofGroup(failure);
                    accepted.forEach(result -> result.setErrorCode(code));
                    return answer;
                });
    }

    CompletableFuture<OffsetFetchResponseData> fetch(OffsetFetchRequestData request, Caller caller) {
        return coordinator
                .run(request.groupId(), unused -> {
                    GroupOffsets group = consumers.groups.get(request.groupId());
                    caller.requireGroup(group);
                    return completedFuture(answer(request, group.streams(), (short) 0));
                })
                .exceptionally(failure -> answer(request, Map.of(), Codes.ofGroup(failure)));
    }

    private static OffsetFetchResponseData answer(
            OffsetFetchRequestData request, Map<String, Map<Integer, CommittedOffset>> stored, short code) {
        Map<String, Set<Integer>> asked = new LinkedHashMap<>();
        if (request.topics() == null) {
            stored.forEach((stream, partitions) -> asked.put(stream, partitions.keySet()));
        } else {
            request.topics()
                    .forEach(topic -> asked.computeIfAbsent(topic.name(), unused -> new LinkedHashSet<>())
                            .addAll(topic.partitionIndexes()));
        }
        OffsetFetchResponseData answer = new OffsetFetchResponseData().setErrorCode(code);
        asked.forEach((stream, partitions) -> answer.topics()
                .add(new OffsetFetchResponseTopic()
                        .setName(stream)
                        .setPartitions(partitions.stream()
                                .map(partition -> {
                                    CommittedOffset at = stored.getOrDefault(stream, Map.of())
                                            .getOrDefault(partition, NONE);
                                    return new OffsetFetchResponsePartition()
                                            .setPartitionIndex(partition)
                                            .setCommittedOffset(at.offset())
                                            .setMetadata(at.metadata())
                                            .setErrorCode(code);
                                })
                                .toList())));
        return answer;
    }
}
