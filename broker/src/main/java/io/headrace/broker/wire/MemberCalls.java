package io.headrace.broker.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.headrace.broker.group.Coordinator;
import io.headrace.broker.group.Generation;
import io.headrace.broker.group.Group;
import io.headrace.broker.group.Join;
import io.headrace.broker.records.ProducedBatch;
import io.headrace.core.consumer.Groups;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/** Lets consumers join a group, stay in it and leave it. */
final class MemberCalls {
    private static final byte GROUP_KEY = 0;
    private static final int FIRST_VERSION_WITH_OFFERED_IDS = 4;

    private final Coordinator coordinator;
    private final Groups stored;
    private final Duration joinDelay;

    MemberCalls(Coordinator coordinator, Groups stored, Duration joinDelay) {
        this.coordinator = coordinator;
        this.stored = stored;
        this.joinDelay = joinDelay;
    }

    FindCoordinatorResponseData coordinator(FindCoordinatorRequestData request, Caller caller) {
        FindCoordinatorResponseData answer = new FindCoordinatorResponseData()
                .setErrorMessage(null)
                .setNodeId(-1)
                .setPort(-1);
        if (request.keyType() != GROUP_KEY) {
            return answer.setErrorCode(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED.code())
                    .setErrorMessage(ProducedBatch.NO_TRANSACTIONS);
        }
        if (!caller.mayUse(stored.get(request.key()))) {
            return answer.setErrorCode(Errors.GROUP_AUTHORIZATION_FAILED.code());
        }
        return answer.setNodeId(Broker.NODE)
                .setHost(caller.advertised().host())
                .setPort(caller.advertised().port());
    }

    CompletableFuture<JoinGroupResponseData> join(JoinGroupRequestData request, Caller caller) {
        Map<String, ByteBuffer> protocols = new LinkedHashMap<>();
        request.protocols().forEach(each -> protocols.put(each.name(), ByteBuffer.wrap(each.metadata())));
        Join join = new Join(
                request.memberId(),
                request.groupInstanceId(),
                caller.version() >= FIRST_VERSION_WITH_OFFERED_IDS,
                caller.clientId(),
                caller.host(),
                Duration.ofMillis(request.sessionTimeoutMs()),
                Duration.ofMillis(
                        request.rebalanceTimeoutMs() < 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs()),
                request.protocolType(),
                protocols);
        return run(request.groupId(), caller, group -> group.join(join, joinDelay))
                .thenApply(MemberCalls::answer)
                .exceptionally(failure -> new JoinGroupResponseData()
                        .setErrorCode(Codes.ofGroup(failure))
                        .setMemberId(request.memberId()));
    }

    private static JoinGroupResponseData answer(Group.Joined joined) {
        JoinGroupResponseData answer = new JoinGroupResponseData().setMemberId(joined.memberId());
        Generation generation = joined.generation();
        if (generation == null) {
            return answer.setErrorCode(Errors.MEMBER_ID_REQUIRED.code());
        }
        if (generation.leaderId().equals(joined.memberId())) {
            answer.setMembers(generation.members().stream()
                    .map(member -> new JoinGroupResponseData.JoinGroupResponseMember()
                            .setMemberId(member.id())
                            .setGroupInstanceId(member.join().instanceId())
                            .setMetadata(Utils.toArray(member.subscription())))
                    .toList());
        }
        return answer.setGenerationId(generation.number())
                .setProtocolName(generation.protocol())
                .setLeader(generation.leaderId());
    }

    CompletableFuture<SyncGroupResponseData> sync(SyncGroupRequestData request, Caller caller) {
        Map<String, ByteBuffer> assignments = new HashMap<>();
        request.assignments().forEach(each -> assignments.put(each.memberId(), ByteBuffer.wrap(each.assignment())));
        return run(
                        request.groupId(),
                        caller,
                        group -> group.sync(
                                request.memberId(), request.groupInstanceId(), request.generationId(), assignments))
                .thenApply(assignment -> new SyncGroupResponseData().setAssignment(Utils.toArray(assignment)))
                .exceptionally(failure -> new SyncGroupResponseData().setErrorCode(Codes.ofGroup(failure)));
    }

    CompletableFuture<HeartbeatResponseData> heartbeat(HeartbeatRequestData request, Caller caller) {
        return run(request.groupId(), caller, group -> {
                    group.heartbeat(request.memberId(), request.groupInstanceId(), request.generationId());
                    return completedFuture(new HeartbeatResponseData());
                })
                .exceptionally(failure -> new HeartbeatResponseData().setErrorCode(Codes.ofGroup(failure)));
    }

    CompletableFuture<LeaveGroupResponseData> leave(LeaveGroupRequestData request, Caller caller) {
        return run(request.groupId(), caller, group -> {
                    group.leave(request.memberId());
                    return completedFuture(new LeaveGroupResponseData());
                })
                .exceptionally(failure -> new LeaveGroupResponseData().setErrorCode(Codes.ofGroup(failure)));
    }

    private <T> CompletableFuture<T> run(String name, Caller caller, Coordinator.Work<T> work) {
        return coordinator.run(name, group -> {
            caller.requireGroup(stored.get(name));
            return work.on(group);
        });
    }
}
