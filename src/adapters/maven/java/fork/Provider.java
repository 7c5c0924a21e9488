package assay.fork;

import assay.json.Json;
import java.io.IOException;
import java.util.Map;
import org.apache.maven.surefire.api.provider.ProviderParameters;
import org.apache.maven.surefire.api.provider.SurefireProvider;
import org.apache.maven.surefire.api.suite.RunResult;

/** Runs Surefire's own provider for the JUnit Platform, with its report sent to the extension. */
public final class Provider implements SurefireProvider {
  private static final String REAL =
      "org.apache.maven.surefire.junitplatform.JUnitPlatformProvider";

  private final SurefireProvider real;

  public Provider(ProviderParameters parameters) throws IOException, ReflectiveOperationException {
    Class<?> type = parameters.getClass();
    Map<?, ?> properties = (Map<?, ?>) type.getMethod("getProviderProperties").invoke(parameters);
    Channel.current = new Channel(Json.parse((String) properties.get("assay.job")));

    if (Channel.current.job.containsKey("watched"))
      Turns.current = new Turns(Channel.current);

    Class<?> factoryType = Class.forName("org.apache.maven.surefire.api.report.ReporterFactory");
    Object factory = type.getMethod("getReporterFactory").invoke(parameters);
    type.getMethod("setReporterFactory", factoryType)
        .invoke(parameters, Recorder.standingFor(factory, factoryType));
    real = (SurefireProvider) Class.forName(REAL)
               .getConstructor(ProviderParameters.class)
               .newInstance(parameters);
  }

  @Override
  public Iterable<Class<?>> getSuites() {
    return real.getSuites();
  }

  @Override
  public RunResult invoke(Object testSet) throws Exception {
    try {
      return real.invoke(testSet);
    } finally {
      if (Turns.current != null)
        Turns.current.finish();
    }
  }

  @Override
  public void cancel() {
    real.cancel();
  }
}
