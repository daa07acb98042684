package io.headrace.bench;

import io.headrace.kit.IoErrors;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;
import org.agrona.collections.LongArrayQueue;

/** One connection of the load: numbers its records, and matches acknowledgements to when each request was due. */
final class LoadSender extends ByteToMessageDecoder {
    private final LongArrayQueue dueTimes = new LongArrayQueue();
    private final Run run;
    private final Channel channel;
    private final Dialogue dialogue;
    private final int batch;
    private long sent;
    private long acknowledged;
    private long settled;

    LoadSender(Run run, Channel channel, Dialogue dialogue, int batch) {
        this.run = run;
        this.channel = channel;
        this.dialogue = dialogue;
        this.batch = batch;
        write(dialogue.greeting());
    }

    /** Whether the socket takes more. A request that must wait keeps its due time, so the wait is counted. */
    boolean hasRoom() {
        return channel.isWritable();
    }

    long acknowledged() {
        return acknowledged;
    }

    void send(long dueNanos) {
        dueTimes.addLong(dueNanos);
        write(dialogue.request(sent));
        sent += batch;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        try {
            acknowledged = dialogue.acknowledged(in);
        } catch (IOException refusal) {
            run.fail(IoErrors.describe(refusal));
        }
        while (settled + batch <= acknowledged) {
            settled += batch;
            run.onAnswer(this, dueTimes.pollLong());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
        super.channelInactive(context);
        run.fail("the server closed a connection");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        run.fail(IoErrors.describe(cause));
    }

    private void write(byte[] bytes) {
        var unused =
                channel.writeAndFlush(channel.alloc().ioBuffer(bytes.length).writeBytes(bytes), channel.voidPromise());
    }
}
