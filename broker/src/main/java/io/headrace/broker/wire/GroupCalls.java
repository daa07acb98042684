package io.headrace.broker.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.headrace.broker.group.Coordinator;
import io.headrace.broker.group.Generation;
import io.headrace.core.consumer.Groups;
import io.headrace.ingest.access.Token;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.utils.Utils;

/** Lists, describes and deletes groups for admin tools. */
final class GroupCalls {
    private final Coordinator coordinator;
    private final Groups stored;

    GroupCalls(Coordinator coordinator, Groups stored) {
        this.coordinator = coordinator;
        this.stored = stored;
    }

    CompletableFuture<ListGroupsResponseData> list(ListGroupsRequestData request, Caller caller) {
        return forAll(
                        stored.names().stream()
                                .filter(name -> caller.mayUse(stored.get(name)))
                                .toList(),
                        name -> describe(name, caller))
                .thenApply(groups -> new ListGroupsResponseData()
                        .setGroups(groups.stream()
                                .filter(group -> request.statesFilter().isEmpty()
                                        || request.statesFilter().stream()
                                                .anyMatch(group.groupState()::equalsIgnoreCase))
                                .map(group -> new ListedGroup()
                                        .setGroupId(group.groupId())
                                        .setProtocolType(group.protocolType())
                                        .setGroupState(group.groupState()))
                                .toList()));
    }

    CompletableFuture<DescribeGroupsResponseData> describe(DescribeGroupsRequestData request, Caller caller) {
        return forAll(request.groups(), name -> describe(name, caller))
                .thenApply(groups -> new DescribeGroupsResponseData().setGroups(groups));
    }

    private CompletableFuture<DescribedGroup> describe(String name, Caller caller) {
        return coordinator
                .run(name, group -> {
                    caller.requireGroup(stored.get(name));
                    Generation now = group.describe();
                    String state = switch (now.phase()) {
                        case EMPTY -> stored.get(name).streams().isEmpty() ? "Dead" : "Empty";
                        case JOINING -> "PreparingRebalance";
                        case SYNCING -> "CompletingRebalance";
                        case STABLE -> "Stable";
                    };
                    return completedFuture(new DescribedGroup()
                            .setGroupId(name)
                            .setGroupState(state)
                            .setProtocolType(now.protocolType())
                            .setProtocolData(now.protocol())
                            .setMembers(now.members().stream()
                                    .map(member -> new DescribedGroupMember()
                                            .setMemberId(member.id())
                                            .setGroupInstanceId(member.join().instanceId())
                                            .setClientId(member.join().clientId())
                                            .setClientHost("/" + member.join().host())
                                            .setMemberMetadata(Utils.toArray(member.subscription()))
                                            .setMemberAssignment(Utils.toArray(member.assignment())))
                                    .toList()));
                })
                .exceptionally(failure -> new DescribedGroup().setGroupId(name).setErrorCode(Codes.ofGroup(failure)));
    }

    CompletableFuture<DeleteGroupsResponseData> delete(DeleteGroupsRequestData request, Caller caller) {
        return forAll(request.groupsNames(), name -> delete(name, caller))
                .thenApply(results -> new DeleteGroupsResponseData()
                        .setResults(new DeleteGroupsResponseData.DeletableGroupResultCollection(results.iterator())));
    }

    private CompletableFuture<DeletableGroupResult> delete(String name, Caller caller) {
        DeletableGroupResult result = new DeletableGroupResult().setGroupId(name);
        return coordinator
                .run(name, group -> {
                    caller.requireGroup(stored.get(name));
                    if (!caller.grant().has(Token.Right.ADMIN)) {
                        throw new GroupAuthorizationException("This needs a token with the scope admin.");
                    }
                    if (!group.describe().members().isEmpty()) {
                        throw new GroupNotEmptyException("The group has consumers.");
                    }
                    if (stored.get(name).streams().isEmpty()) {
                        throw new GroupIdNotFoundException("The group has no offsets.");
                    }
                    stored.delete(name);
                    return completedFuture(result);
                })
                .exceptionally(failure -> result.setErrorCode(Codes.ofGroup(failure)));
    }

    private static <T> CompletableFuture<List<T>> forAll(
            List<String> names, Function<String, CompletableFuture<T>> work) {
        List<CompletableFuture<T>> results = names.stream()
                .distinct()
                .limit(2L * Groups.MAX_GROUPS)
                .map(work)
                .toList();
        return CompletableFuture.allOf(results.toArray(CompletableFuture[]::new))
                .thenApply(done -> results.stream().map(CompletableFuture::join).toList());
    }
}
