export const SuitesPage = () => null;
