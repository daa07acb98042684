package io.headrace.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.headrace.ingest.Transport;
import io.headrace.kit.config.Address;
import io.headrace.kit.config.Durations;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;

/**
 * One stretch of load, on one event loop.
 *
 * <p>At a set rate it is an open loop: requests fall due on a fixed schedule whatever the server does, and latency
 * runs from when each was due, so a stall counts against every request it delayed. With no rate, each connection
 * sends again as soon as it is answered, which finds the peak throughput but says nothing fair about latency.
 */
public final class Run {
    public static final double AT_PEAK = 0;

    /** How long past its end a run waits for its last answers. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    private static final long BACKLOG_RETRY_NANOS = 100_000;

    /** What a run measured. {@code acknowledged} is per connection. */
    public record RunResult(List<Long> acknowledged, double seconds, Histogram latencyMicros) {
        public long records() {
            return acknowledged.stream().mapToLong(Long::longValue).sum();
        }

        public double recordsPerSecond() {
            return records() / seconds;
        }
    }

    private final List<LoadSender> senders = new ArrayList<>();
    private final Histogram latencyMicros = new Histogram(3);
    private final CompletableFuture<RunResult> result = new CompletableFuture<>();
    private final EventLoop loop;
    private final Workload work;
    private final Duration duration;
    private final double intervalNanos;
    private long maxRequests;
    private long startNanos;
    private long sent;
    private long answered;

    /** The run ends after {@code duration} or {@code maxBytes} of records, whichever comes first. */
    public Run(EventLoop loop, Workload work, double recordsPerSecond, Duration duration, long maxBytes) {
        this.loop = loop;
        this.work = work;
        this.duration = duration;
        this.intervalNanos = recordsPerSecond == AT_PEAK ? 0 : 1e9 * work.batch() / recordsPerSecond;
        long byTime = intervalNanos == 0 ? Long.MAX_VALUE : (long) (duration.toNanos() / intervalNanos);
        this.maxRequests = Math.max(1, Math.min(byTime, maxBytes / work.recordBytes() / work.batch()));
    }

    public RunResult against(Subject subject, String stream) throws IOException, InterruptedException {
        ChannelGroup channels = new DefaultChannelGroup(loop);
        try {
            for (int i = 0; i < work.connections(); i++) {
                Channel channel = connect(subject.address);
                channels.add(channel);
                senders.add(new LoadSender(this, channel, subject.dialogue(stream, work, i), work.batch()));
                channel.pipeline().addLast(senders.get(i));
            }
            loop.execute(this::start);
            return result.get(duration.plus(GRACE).toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(
                    subject.name + ": " + requireNonNull(e.getCause()).getMessage(), e);
        } catch (TimeoutException e) {
            throw new IOException(
                    subject.name + " was still behind " + Durations.format(GRACE) + " after the run. Lower --rate.", e);
        } finally {
            channels.close().awaitUninterruptibly();
        }
    }

    void onAnswer(LoadSender sender, long dueNanos) {
        long now = System.nanoTime();
        latencyMicros.recordValue((now - dueNanos) / 1000);
        answered++;
        if (intervalNanos == 0 && now - startNanos >= duration.toNanos()) {
            maxRequests = sent;
        } else if (intervalNanos == 0 && sent < maxRequests) {
            sent++;
            sender.send(now);
        }
        if (answered == maxRequests) {
            double seconds = Math.max((double) (now - startNanos), sent * intervalNanos) / 1e9;
            result.complete(
                    new RunResult(senders.stream().map(LoadSender::acknowledged).toList(), seconds, latencyMicros));
        }
    }

    void fail(String reason) {
        result.completeExceptionally(new IOException(reason));
    }

    private Channel connect(Address address) throws IOException {
        ChannelFuture connected = new Bootstrap()
                .group(loop)
                .channel(Transport.clientChannel())
                .option(ChannelOption.TCP_NODELAY, true)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(address.host(), address.port())
                .awaitUninterruptibly();
        if (!connected.isSuccess()) {
            throw new IOException(
                    "Cannot connect to " + address + ": " + connected.cause().getMessage() + ". Check the address.");
        }
        return connected.channel();
    }

    private void start() {
        startNanos = System.nanoTime();
        if (intervalNanos > 0) {
            sendDue();
            return;
        }
        while (sent < Math.min(maxRequests, senders.size())) {
            senders.get((int) sent++).send(startNanos);
        }
    }

    private void sendDue() {
        while (sent < maxRequests && !result.isDone()) {
            long due = startNanos + (long) (sent * intervalNanos);
            long early = due - System.nanoTime();
            LoadSender sender = senders.get((int) (sent % senders.size()));
            if (early > 0 || !sender.hasRoom()) {
                var unused = loop.schedule(this::sendDue, early > 0 ? early : BACKLOG_RETRY_NANOS, NANOSECONDS);
                return;
            }
            sent++;
            sender.send(due);
            if (sent % senders.size() == 0) {
                var unused = loop.schedule(this::sendDue, 0, NANOSECONDS); // Lets answers be read while catching up.
                return;
            }
        }
    }
}
