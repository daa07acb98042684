package io.headrace.app.cli;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.core.block.Block;
import io.headrace.engine.io.Disk;
import io.headrace.kit.config.Address;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * A server whose disk misbehaves at one point once it is ready. The arguments are the fault and which call it
 * strikes: {@code fail-sync}, {@code hang-sync}, {@code halt-before-sync} or {@code halt-after-block}.
 */
public final class FaultyServer extends Disk {
    static final int HALTED = 9;

    private final String fault;
    private int callsLeft;
    private boolean blockWritten;

    private FaultyServer(String fault, int call) {
        this.fault = fault;
        this.callsLeft = call;
    }

    public static void main(String[] args) throws IOException {
        Address free = Address.parse("0");
        ServerConfig config = ServerConfig.defaults()
                .withListener("http", free)
                .withListener("tcp", free)
                .withAdmin(free);
        System.exit(Foreground.serve(config, null, new FaultyServer(args[0], Integer.parseInt(args[1]))));
    }

    @Override
    public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        boolean isBlock =
                bytes.remaining() > 4 && bytes.duplicate().order(LITTLE_ENDIAN).getInt() == Block.MAGIC;
        super.write(file, bytes, offset);
        blockWritten |= isBlock;
        if (isBlock && fault.equals("halt-after-block") && --callsLeft == 0) {
            Runtime.getRuntime().halt(HALTED);
        }
    }

    @Override
    public void sync(FileChannel file, Path path) throws IOException {
        if (blockWritten && fault.endsWith("-sync") && --callsLeft == 0) {
            switch (fault) {
                case "fail-sync" -> throw new IOException("Input/output error");
                case "halt-before-sync" -> Runtime.getRuntime().halt(HALTED);
                default -> {
                    System.err.println("hanging");
                    new CompletableFuture<>().join();
                }
            }
        }
        super.sync(file, path);
    }
}
