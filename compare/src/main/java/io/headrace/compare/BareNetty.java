package io.headrace.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headrace.bench.Dialogue;
import io.headrace.bench.LossCheck;
import io.headrace.bench.Subject;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import io.headrace.ingest.Transport;
import io.headrace.kit.config.Address;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A limit: Netty's HTTP codec answering every request at once, and storing nothing. */
public final class BareNetty extends Subject {
    private static final byte[] ANSWER = "{\"count\":0}\n".getBytes(US_ASCII);

    private final ServerProcess program;

    BareNetty(Path folder) throws IOException {
        super(Contenders.NETTY, ServerProcess.freeAddress());
        program = ServerProcess.java(
                folder, List.of("-XX:+UseSerialGC", "-Xmx128m"), BareNetty.class.getName(), address.toString());
        program.await("ready");
    }

    /** Takes the address to listen on. */
    public static void main(String[] args) throws IOException {
        Channel listener = Transport.listen(
                Transport.newLoops("bare", 1),
                "bare",
                Address.parse(args[0]),
                null,
                channel -> channel.pipeline()
                        .addLast(
                                new HttpServerCodec(new HttpDecoderConfig().setMaxChunkSize(Integer.MAX_VALUE)),
                                new Answerer()));
        System.out.println("ready");
        listener.closeFuture().awaitUninterruptibly();
    }

    @Override
    public Dialogue dialogue(String stream, Workload work, int connection) {
        return WireProtocol.HTTP.dialogue(stream, work, connection);
    }

    @Override
    public void readBack(String stream, LossCheck check) {}

    @Override
    public void discard(String stream) {}

    @Override
    public void close() {
        program.close();
    }

    private static final class Answerer extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ReferenceCountUtil.release(message);
            if (!(message instanceof LastHttpContent)) {
                return;
            }
            FullHttpResponse answer = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(ANSWER));
            HttpUtil.setContentLength(answer, ANSWER.length);
            var unused = context.writeAndFlush(answer, context.voidPromise());
        }
    }
}
