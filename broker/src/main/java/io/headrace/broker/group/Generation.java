package io.headrace.broker.group;

import java.nio.ByteBuffer;
import java.util.List;

/** A group as it was at one moment. The leader assigns the partitions among the members. */
public record Generation(
        Group.Phase phase,
        int number,
        String protocolType,
        String protocol,
        String leaderId,
        List<MemberView> members) {
    /** A member, with its subscription under the chosen protocol. */
    public record MemberView(String id, Join join, ByteBuffer subscription, ByteBuffer assignment) {}
}
