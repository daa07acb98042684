package io.headrace.broker.group;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** One consumer in a group. Only the group's thread touches it. */
final class Member {
    static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    final String id;
    Join join;
    ByteBuffer assignment = NOTHING;
    long heardNanos;

    /** The answers that the member is waiting for. */
    @Nullable
    CompletableFuture<Group.Joined> joining;

    @Nullable
    CompletableFuture<ByteBuffer> syncing;

    Member(String id, Join join) {
        this.id = id;
        this.join = join;
    }

    /** A member that is waiting for an answer cannot send heartbeats. */
    boolean isSilent(long nowNanos) {
        return joining == null
                && syncing == null
                && nowNanos - heardNanos > join.sessionTimeout().toNanos();
    }

    /** Fails the answers that the member is waiting for. */
    void interrupt(ApiException reason, long nowNanos) {
        if (joining != null || syncing != null) {
            heardNanos = nowNanos;
        }
        Optional.ofNullable(joining).ifPresent(answer -> answer.completeExceptionally(reason));
        Optional.ofNullable(syncing).ifPresent(answer -> answer.completeExceptionally(reason));
        joining = null;
        syncing = null;
    }

    Generation.MemberView view(String protocol) {
        return new Generation.MemberView(id, join, join.protocols().getOrDefault(protocol, NOTHING), assignment);
    }
}
