package io.headrace.broker.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.headrace.ingest.access.Token;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** The requests that are offered, with their versions, and the handlers of those that need nothing of their connection. */
final class Calls {
    /** The oldest and the newest version of a request. */
    private record Versions(int min, int max) {}

    private static final Map<ApiKeys, Versions> OFFERED = new EnumMap<>(Map.ofEntries(
            Map.entry(ApiKeys.PRODUCE, new Versions(3, 8)),
            Map.entry(ApiKeys.FETCH, new Versions(4, 11)),
            Map.entry(ApiKeys.LIST_OFFSETS, new Versions(1, 5)),
            Map.entry(ApiKeys.METADATA, new Versions(0, 8)),
            Map.entry(ApiKeys.OFFSET_COMMIT, new Versions(2, 7)),
            Map.entry(ApiKeys.OFFSET_FETCH, new Versions(1, 5)),
            Map.entry(ApiKeys.FIND_COORDINATOR, new Versions(0, 2)),
            Map.entry(ApiKeys.JOIN_GROUP, new Versions(0, 5)),
            Map.entry(ApiKeys.HEARTBEAT, new Versions(0, 3)),
            Map.entry(ApiKeys.LEAVE_GROUP, new Versions(0, 2)),
            Map.entry(ApiKeys.SYNC_GROUP, new Versions(0, 3)),
            Map.entry(ApiKeys.DESCRIBE_GROUPS, new Versions(0, 4)),
            Map.entry(ApiKeys.LIST_GROUPS, new Versions(0, 4)),
            Map.entry(ApiKeys.SASL_HANDSHAKE, new Versions(0, 1)),
            Map.entry(ApiKeys.API_VERSIONS, new Versions(0, 3)),
            Map.entry(ApiKeys.CREATE_TOPICS, new Versions(2, 4)),
            Map.entry(ApiKeys.INIT_PRODUCER_ID, new Versions(0, 1)),
            Map.entry(ApiKeys.DESCRIBE_CONFIGS, new Versions(1, 3)),
            Map.entry(ApiKeys.SASL_AUTHENTICATE, new Versions(0, 1)),
            Map.entry(ApiKeys.DELETE_GROUPS, new Versions(0, 1))));

    private final SecureRandom producerIds = new SecureRandom();
    private final TopicCalls topics;
    private final MemberCalls members;
    private final OffsetCalls offsets;
    private final SeekCalls seeks;
    private final GroupCalls groups;

    Calls(TopicCalls topics, MemberCalls members, OffsetCalls offsets, SeekCalls seeks, GroupCalls groups) {
        this.topics = topics;
        this.members = members;
        this.offsets = offsets;
        this.seeks = seeks;
        this.groups = groups;
    }

    static boolean isOffered(short key, short version) {
        Versions versions = ApiKeys.hasId(key) ? OFFERED.get(ApiKeys.forId(key)) : null;
        return versions != null && version >= versions.min() && version <= versions.max();
    }

    static ApiVersionsResponseData versions() {
        ApiVersionsResponseData answer = new ApiVersionsResponseData();
        // Older librdkafka turns compression off unless Produce is advertised from version 0.
        OFFERED.forEach((key, versions) -> answer.apiKeys()
                .add(new ApiVersionsResponseData.ApiVersion()
                        .setApiKey(key.id)
                        .setMinVersion((short) (key == ApiKeys.PRODUCE ? 0 : versions.min()))
                        .setMaxVersion((short) versions.max())));
        return answer;
    }

    CompletableFuture<? extends ApiMessage> answer(ApiMessage request, Caller caller) {
        return switch (ApiKeys.forId(request.apiKey())) {
            case API_VERSIONS -> completedFuture(versions());
            case METADATA -> completedFuture(topics.metadata((MetadataRequestData) request, caller));
            case CREATE_TOPICS -> topics.create((CreateTopicsRequestData) request, caller);
            case DESCRIBE_CONFIGS -> completedFuture(topics.configs((DescribeConfigsRequestData) request, caller));
            case INIT_PRODUCER_ID -> completedFuture(producerId((InitProducerIdRequestData) request, caller));
            case LIST_OFFSETS -> seeks.list((ListOffsetsRequestData) request, caller);
            case FIND_COORDINATOR -> completedFuture(members.coordinator((FindCoordinatorRequestData) request, caller));
            case JOIN_GROUP -> members.join((JoinGroupRequestData) request, caller);
            case SYNC_GROUP -> members.sync((SyncGroupRequestData) request, caller);
            case HEARTBEAT -> members.heartbeat((HeartbeatRequestData) request, caller);
            case LEAVE_GROUP -> members.leave((LeaveGroupRequestData) request, caller);
            case OFFSET_COMMIT -> offsets.commit((OffsetCommitRequestData) request, caller);
            case OFFSET_FETCH -> offsets.fetch((OffsetFetchRequestData) request, caller);
            case LIST_GROUPS -> groups.list((ListGroupsRequestData) request, caller);
            case DESCRIBE_GROUPS -> groups.describe((DescribeGroupsRequestData) request, caller);
            case DELETE_GROUPS -> groups.delete((DeleteGroupsRequestData) request, caller);
            default -> throw new IllegalArgumentException("The connection answers " + request.apiKey());
        };
    }

    /** Random ids need no counter that must outlive a crash. */
    private InitProducerIdResponseData producerId(InitProducerIdRequestData request, Caller caller) {
        Errors error = request.transactionalId() != null
                ? Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
                : caller.grant().has(Token.Right.WRITE) ? Errors.NONE : Errors.CLUSTER_AUTHORIZATION_FAILED;
        return new InitProducerIdResponseData()
                .setErrorCode(error.code())
                .setProducerId(error == Errors.NONE ? producerIds.nextLong(1, Long.MAX_VALUE) : -1);
    }
}
