package io.headrace.ingest.http;

import io.headrace.engine.HeadraceException;
import io.headrace.ingest.SourceContext;
import io.headrace.ingest.protocol.Response;
import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.SocketChannel;
import java.util.ArrayDeque;

/** Sends a connection's answers in the order of its requests, so that a quick refusal never overtakes a sync. */
final class AnswerQueue {
    private final ArrayDeque<Exchange> waiting = new ArrayDeque<>();
    private final SocketChannel channel;
    private final SourceContext source;
    private final Answers answers;

    AnswerQueue(SocketChannel channel, SourceContext source, Answers answers) {
        this.channel = channel;
        this.source = source;
        this.answers = answers;
    }

    void add(Exchange exchange) {
        waiting.add(exchange);
    }

    int size() {
        return waiting.size();
    }

    /** Tells the sender, in the last answer still owed, that no more requests will be read. */
    void markLast() {
        Exchange last = waiting.peekLast();
        if (last != null) {
            last.isLast = true;
        }
    }

    /** Sends every answer whose turn has come, in one write. */
    void flush() {
        Exchange next = waiting.peek();
        if (next == null || !(next.hasAnswer() || next.owesContinue)) {
            return;
        }
        ByteBuf out = channel.alloc().ioBuffer();
        for (; next != null && next.hasAnswer(); next = waiting.peek()) {
            int start = out.writerIndex();
            try {
                write(waiting.remove(), out);
            } catch (Throwable e) {
                HeadraceException fault = source.fault(e);
                source.countRefusal(fault.code());
                answers.write(out.writerIndex(start), Problems.response(fault), next.connectionHeader(), !next.isHead);
            }
        }
        if (next != null && next.owesContinue) {
            next.owesContinue = false;
            answers.writeContinue(out);
        }
        var unused = channel.writeAndFlush(out, channel.voidPromise());
    }

    private void write(Exchange exchange, ByteBuf out) {
        HeadraceException problem = exchange.problem != null ? exchange.problem : exchange.refusal();
        Response response = exchange.response;
        if (problem == null) {
            source.countStored(exchange);
            problem = exchange.replyFailure == null ? null : source.fault(exchange.replyFailure);
        }
        if (problem != null) {
            source.countRefusal(problem.code());
            response = exchange.protocol == null
                    ? Problems.response(problem)
                    : exchange.protocol.refusal(problem, Problems.response(problem));
        }
        if (response == null) {
            answers.writeStored(out, exchange, exchange.connectionHeader());
        } else {
            answers.write(out, response, exchange.connectionHeader(), !exchange.isHead);
        }
    }
}
