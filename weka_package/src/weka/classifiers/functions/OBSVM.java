// SPDX-License-Identifier: GPL-3.0-or-later
package weka.classifiers.functions;

import idsvmr.bridge.IncrementalMachine;
import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;

/** Exact incremental and decremental support vector classification. */
public class OBSVM extends IncrementalMachine {
  private static final long serialVersionUID = 1L;

  private String classWeight;

  public OBSVM() {
    super("OBSVM", CLASSIFICATION_C);
  }

  @Override
  protected String about() {
    return "A support vector classifier that learns rows, forgets rows or changes C exactly, without "
        + "retraining. Several classes are handled one against one. The class distribution rises with the "
        + "decision value, so it ranks rows, but it is not a calibrated probability. Missing values are "
        + "filled in, nominal attributes become indicators, and inputs are scaled. Tuning chooses C, gamma "
        + "and a weight for each attribute, and balances the classes if a rare one would be ignored.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation result = new TechnicalInformation(TechnicalInformation.Type.MISC);
    result.setValue(Field.AUTHOR, "Jian Cao and Shiyu Sun and Xiusheng Duan");
    result.setValue(Field.TITLE, "Optimal Boundary SVM Incremental Learning Algorithm");
    return result;
  }

  @OptionMetadata(displayName = "classWeight", commandLineParamName = "class-weight",
      commandLineParamSynopsis = "-class-weight <none|balanced|LABEL=X,...>", displayOrder = 2,
      description = "A factor on C for each class: balanced evens out their total weights, and fraud=9,error=2 "
          + "gives factors by label, with 1 for any other class (default none).")
  public String getClassWeight() {
    return classWeight == null || classWeight.trim().isEmpty() ? "none" : classWeight;
  }

  public void setClassWeight(String classWeight) {
    this.classWeight = classWeight;
  }

  @Override
  protected Capability classType() {
    return Capability.NOMINAL_CLASS;
  }

  public static void main(String[] options) {
    runClassifier(new OBSVM(), options);
  }
}
