package io.headrace.broker.wire;

import io.headrace.core.consumer.GroupOffsets;
import io.headrace.core.consumer.Partitions;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.ingest.access.Grant;
import io.headrace.ingest.access.Token;
import io.headrace.kit.config.Address;
import java.util.Locale;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Who sent a request, and in which version. The checks throw the protocol's own errors. */
record Caller(short version, String clientId, String host, Grant grant, Address advertised) {
    boolean may(Token.Right right, String stream) {
        return grant.has(right) && grant.covers(stream);
    }

    boolean maySee(String stream) {
        return may(Token.Right.READ, stream) || may(Token.Right.WRITE, stream);
    }

    /** A token for some streams may use a group only if the group has offsets for no others. */
    boolean mayUse(GroupOffsets group) {
        return grant.has(Token.Right.READ) && group.streams().keySet().stream().allMatch(grant::covers);
    }

    void requireGroup(GroupOffsets group) {
        if (!mayUse(group)) {
            throw new GroupAuthorizationException("This needs a token that can read all of the group's streams.");
        }
    }

    void requireStream(Token.Right right, String stream) {
        if (!may(right, stream)) {
            throw new TopicAuthorizationException(
                    "This needs a token with the scope " + right.name().toLowerCase(Locale.ROOT) + " for the stream "
                            + Names.quote(stream) + ". Give it as the password of SASL/PLAIN.");
        }
        try {
            var unused = right == Token.Right.WRITE ? Names.requireWritableStream(stream) : Names.requireStream(stream);
        } catch (HeadraceException e) {
            throw new InvalidTopicException(e.getMessage());
        }
    }

    /** Why the caller cannot use a partition, or null. */
    @Nullable
    ApiException refusal(Token.Right right, String stream, int partition, Partitions partitions) {
        try {
            requireStream(right, stream);
        } catch (ApiException refusal) {
            return refusal;
        }
        return partition >= 0 && partition < partitions.count(stream)
                ? null
                : new UnknownTopicOrPartitionException("The stream has no partition " + partition + ".");
    }
}
