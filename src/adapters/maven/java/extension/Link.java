package assay.maven;

import assay.json.Json;
import assay.json.Message;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One start's connection to the runner. It uses the bridge, since Java 8 has no Unix sockets. */
final class Link {
  /** The reply to `start`. */
  final Message start;

  private final Process bridge;
  private final Map<Long, CompletableFuture<Message>> calls = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();
  private volatile boolean ended;

  Link(Collection<String> ignore, Collection<String> caches) {
    try {
      bridge = new ProcessBuilder(System.getenv("ASSAY_ADAPTER_BRIDGE"))
                   .redirectError(ProcessBuilder.Redirect.INHERIT)
                   .start();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    Thread reader = new Thread(this::readReplies, "assay-replies");
    reader.setDaemon(true);
    reader.start();
    start = call(Message.of("start")
            .with("protocol", 1)
            .with("framework", "maven")
            .with("env", System.getenv())
            .with("ignore", ignore)
            .with("caches", caches)
            .with("keepsIgnored", true)
            .with("earlyNatives", true));
  }

  boolean sharing() {
    return start.flag("sharing");
  }

  boolean reuses() {
    return start.flag("reuse");
  }

  Path folder() {
    return Paths.get(start.text("folder"));
  }

  /** A path from the suite's folder. */
  String relative(File file) {
    return folder().relativize(file.toPath().toAbsolutePath().normalize()).toString();
  }

  synchronized void send(Message message) {
    try {
      OutputStream out = bridge.getOutputStream();
      out.write(Json.line(message));
      out.flush();
    } catch (IOException error) {
      lost();
    }
  }

  Message call(Message message) {
    long id = ids.incrementAndGet();
    CompletableFuture<Message> reply = new CompletableFuture<>();
    calls.put(id, reply);
    send(message.with("id", id));
    return reply.join();
  }

  /** Reports a fault of the adapter's own, which ends the command. */
  void fail(Throwable fault) {
    fault.printStackTrace();
    send(Message.of("refuse")
            .with("cause", "platform")
            .with("message", "Assay's extension for Maven failed: " + fault));
  }

  /** Gives each native result that a reply has brought to `action`, oldest first. */
  static void readNatives(Message reply, Consumer<Message> action) throws IOException {
    if (reply.text("natives") == null)
      return;
    try (BufferedReader lines = Files.newBufferedReader(Paths.get(reply.text("natives")))) {
      lines.lines().map(Json::parse).forEach(action);
    }
  }

  /** Does not return after the action `stop`. */
  void end() {
    call(Message.of("end"));
    disconnect();
  }

  void disconnect() {
    ended = true;
    bridge.destroy();
  }

  private void readReplies() {
    try (BufferedReader lines = new BufferedReader(
             new InputStreamReader(bridge.getInputStream(), StandardCharsets.UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Message reply = Json.parse(line);
        calls.remove(reply.number("id")).complete(reply);
      }
    } catch (IOException closed) {
      // As at the end of the stream.
    } finally {
      lost();
    }
  }

  /** No later goal may run once nobody can judge the tests. */
  private void lost() {
    if (!ended)
      Runtime.getRuntime().halt(1);
  }
}
