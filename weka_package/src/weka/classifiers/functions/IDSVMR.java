// SPDX-License-Identifier: GPL-3.0-or-later
package weka.classifiers.functions;

import idsvmr.bridge.IncrementalMachine;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;

/** Exact incremental and decremental support vector regression. */
public class IDSVMR extends IncrementalMachine {
  private static final long serialVersionUID = 1L;

  private double epsilon = 0.01;

  public IDSVMR() {
    super("IDSVMR", REGRESSION_C);
  }

  @Override
  protected String about() {
    return "Support vector regression that learns a row, forgets a row or changes C exactly, without "
        + "retraining. Missing values are filled in, nominal attributes become indicators, and inputs and "
        + "class are scaled. Tuning chooses C, gamma, epsilon and a weight for each attribute.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation result = new TechnicalInformation(TechnicalInformation.Type.ARTICLE);
    result.setValue(Field.AUTHOR, "Honorius Galmeanu and Lucian Mircea Sasu and Razvan Andonie");
    result.setValue(Field.TITLE, "Incremental and Decremental SVM for Regression");
    result.setValue(Field.JOURNAL, "International Journal of Computers Communications & Control");
    result.setValue(Field.YEAR, "2016");
    result.setValue(Field.VOLUME, "11");
    result.setValue(Field.NUMBER, "6");
    result.setValue(Field.PAGES, "755-775");
    return result;
  }

  @OptionMetadata(displayName = "epsilon", commandLineParamName = "epsilon",
      commandLineParamSynopsis = "-epsilon <num>", displayOrder = 2, description = EPSILON_HELP)
  public double getEpsilon() {
    return epsilon;
  }

  public void setEpsilon(double epsilon) {
    this.epsilon = epsilon;
  }

  public static void main(String[] options) {
    runClassifier(new IDSVMR(), options);
  }
}
