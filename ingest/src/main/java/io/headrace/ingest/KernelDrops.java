package io.headrace.ingest;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Reads how many datagrams Linux has dropped at one UDP socket, nearly always because its receive buffer was full. Safe for any thread. */
final class KernelDrops {
    /** Each has a line for each socket, with the local address in the second column and the drops in the last. */
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/udp"), Path.of("/proc/net/udp6"));

    /** The kernel writes an address as 32-bit words in hexadecimal, each in the machine's byte order. */
    private static final int WORD_DIGITS = 8;

    private final InetSocketAddress socket;
    private final String portEnding;
    private int lastReading;
    private long total;

    KernelDrops(InetSocketAddress socket) {
        this.socket = socket;
        this.portEnding = ":%04X".formatted(socket.getPort());
    }

    static boolean areKnown() {
        return Files.isReadable(TABLES.get(0));
    }

    /** The drops since the socket was opened. Once it is closed, the last count that was read. */
    synchronized long total() {
        for (Path table : TABLES) {
            try (Stream<String> lines = Files.lines(table)) {
                lines.filter(line -> line.contains(portEnding))
                        .map(line -> line.strip().split(" +", -1))
                        .filter(columns -> isThisSocket(columns[1]))
                        .findFirst()
                        .ifPresent(columns -> advanceTo((int) Long.parseLong(columns[columns.length - 1])));
            } catch (IOException | UncheckedIOException noSuchTable) {
                // A kernel without IPv6 has only the first table.
            }
        }
        return total;
    }

    /** The kernel's counter has 32 bits, and wraps. */
    private void advanceTo(int reading) {
        total += Integer.toUnsignedLong(reading - lastReading);
        lastReading = reading;
    }

    private boolean isThisSocket(String local) {
        if (!local.endsWith(portEnding)) {
            return false;
        }
        int digits = local.length() - portEnding.length();
        ByteBuffer address = ByteBuffer.allocate(digits / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < digits; at += WORD_DIGITS) {
            address.putInt(HexFormat.fromHexDigits(local, at, at + WORD_DIGITS));
        }
        InetSocketAddress listed = new InetSocketAddress(NetUtil.bytesToIpAddress(address.array()), socket.getPort());
        return listed.equals(socket)
                || (listed.getAddress().isAnyLocalAddress()
                        && socket.getAddress().isAnyLocalAddress());
    }
}
